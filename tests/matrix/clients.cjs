// Node's side of clients.py.
const POOL = Symbol.for("undici.globalDispatcher.1");
const headers = { "Content-Type": "application/json", Authorization: "Bearer dummy" };

const clients = {
  async fetch(method, url, body, timeout) {
    const answer = await fetch(url, { method, headers, body, signal: AbortSignal.timeout(timeout) });
    await answer.text();
    return answer.status;
  },
  async axios(method, url, data, timeout) {
    return (await require("axios")({ method, url, headers, data, timeout, validateStatus: null })).status;
  },
};

// Both clients pool connections for the whole process, so the cells run in turn, each with an empty pool.
function emptyPools() {
  require("https").globalAgent.destroy();
  if (globalThis[POOL]) globalThis[POOL] = new globalThis[POOL].constructor();
}

(async () => {
  const endings = {};
  for (const line of require("fs").readFileSync(0, "utf8").split("\n")) {
    const [cell, method, url, body, seconds] = line.split("\t");
    if (!(cell in endings)) {
      emptyPools();
      await new Promise((resume) => setTimeout(resume));
    }
    endings[cell] = await clients[cell.split("/")[0]](method, url, body || undefined, seconds * 1000).catch(
      (error) => (error.isAxiosError ? error.code : (error.cause?.code ?? error.name)),
    );
    await new Promise(setImmediate); // lets the connection return to the pool
  }
  for (const entry of Object.entries(endings)) console.log(entry.join("\t"));
})();
