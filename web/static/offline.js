// Keeps one build of the page's own files, so that it works offline. The build fills in both constants.
const BUILD = "{{build}}";
const FILES = "{{files}}".split(" ");

// Several copies of the page may share an origin, each under its own path.
const prefix = `tapmend ${registration.scope} `;

async function keepThisBuild() {
  const cache = await caches.open(prefix + BUILD);
  await cache.addAll(["./", ...FILES].map((file) => new Request(file, { cache: "no-cache" })));
}

async function dropOtherBuilds() {
  const others = (await caches.keys()).filter((name) => name.startsWith(prefix) && name !== prefix + BUILD);
  await Promise.all(others.map((name) => caches.delete(name)));
  await clients.claim();
}

// The network comes first, so that a visit after an upgrade gets the new page, and a port that
// serves something else by now is not shadowed.
async function answer(request) {
  try {
    return await fetch(request, { cache: "no-cache" });
  } catch {
    const kept = await caches.match(request, { cacheName: prefix + BUILD, ignoreSearch: true, ignoreVary: true });
    // Some hosts redirect `index.html`, and a browser refuses a redirected response for a navigation.
    return kept ? new Response(kept.body, kept) : Response.error();
  }
}

const ours = new Set(["./", ...FILES].map((file) => new URL(file, location).pathname));

addEventListener("install", (event) => event.waitUntil(keepThisBuild().then(() => skipWaiting())));
addEventListener("activate", (event) => event.waitUntil(dropOtherBuilds()));
addEventListener("fetch", (event) => {
  const { origin, pathname } = new URL(event.request.url);
  if (event.request.method === "GET" && origin === location.origin && ours.has(pathname)) {
    event.respondWith(answer(event.request));
  }
});
