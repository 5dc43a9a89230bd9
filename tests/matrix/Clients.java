import java.net.URI;
import java.net.http.*;
import java.time.Duration;
import java.util.*;

/** Java's side of clients.py. */
public class Clients {
    public static void main(String[] arguments) throws Exception {
        Map<String, HttpClient> clients = new HashMap<>();
        Map<String, String> endings = new HashMap<>();
        for (String line : new String(System.in.readAllBytes()).split("\n")) {
            String[] part = line.split("\t");
            var version = part[0].startsWith("java+h2") ? HttpClient.Version.HTTP_2 : HttpClient.Version.HTTP_1_1;
            var client = clients.computeIfAbsent(part[0], cell -> HttpClient.newBuilder().version(version).build());
            var request = HttpRequest.newBuilder(URI.create(part[2]))
                .method(part[1], HttpRequest.BodyPublishers.ofString(part[3]))
                .headers("Content-Type", "application/json", "Authorization", "Bearer dummy")
                .timeout(Duration.ofSeconds(Long.parseLong(part[4])))
                .build();
            try {
                endings.put(part[0], "" + client.send(request, HttpResponse.BodyHandlers.ofString()).statusCode());
            } catch (java.io.IOException error) {
                endings.put(part[0], error.getClass().getSimpleName());
            }
        }
        endings.forEach((cell, ending) -> System.out.println(cell + "\t" + ending));
    }
}
