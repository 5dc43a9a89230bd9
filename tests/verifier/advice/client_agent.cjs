// Makes one write with a real client. `client_agent.cjs CLIENT careless|mended`
const mended = process.argv[3] === "mended";
const MESSAGES = "https://graph.microsoft.com/v1.0/me/messages";

const clients = {
  axios() {
    const axios = require("axios");
    require("axios-retry").default(axios);
    const once = mended ? { "axios-retry": { retries: 0 } } : {};
    return axios.post("https://shop.example/v1/orders", { reference: "A-184" }, once);
  },
  slack() {
    const { WebClient } = require("@slack/web-api");
    const client = new WebClient("xoxb-test", mended ? { retryConfig: { retries: 0 } } : {});
    return client.chat.postMessage({ channel: "C1", text: "A-184" });
  },
  googleapis() {
    const { calendar } = require("googleapis/build/src/apis/calendar");
    const retryConfig = { httpMethodsToRetry: ["GET", "POST"] };
    const { events } = calendar({ version: "v3", retryConfig, headers: { authorization: "Bearer x" } });
    const requestBody = { start: { date: "2037-01-12" }, end: { date: "2037-01-13" } };
    return events.insert({ calendarId: "primary", requestBody }, mended ? { retryConfig: { retry: 0 } } : {});
  },
  graph() {
    const { Client, RetryHandlerOptions } = require("@microsoft/microsoft-graph-client");
    const request = Client.init({ authProvider: (done) => done(null, "dummy") }).api("/me/messages");
    if (mended) request.middlewareOptions([new RetryHandlerOptions(0, 0)]);
    return request.post({ subject: "A-184" });
  },
  async kiota() {
    const { KiotaClientFactory, RetryHandlerOptions } = await import("@microsoft/kiota-http-fetchlibrary");
    const once = new RetryHandlerOptions({ maxRetries: 0 });
    const headers = { authorization: "Bearer x", "content-type": "application/json" };
    const request = { method: "POST", headers, body: JSON.stringify({ subject: "A-184" }) };
    return KiotaClientFactory.create().executeFetch(MESSAGES, request, mended ? { [once.getKey()]: once } : {});
  },
};
clients[process.argv[2]]().catch((error) => console.error(String(error)));
