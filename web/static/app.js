// Starts the repair page, and does for it what only a browser can: run a worker and list the user's files.
import init, { start_app } from "./page.js";

// Chromium blocks the page until it has opened every dropped file that was asked for together.
const OPENED_AT_ONCE = 25;

const waiting = new Map();
let requests = 0;
let worker;
let stopped;
// Each is a blob or a dropped entry. Opening a file is slow, so none is opened until the worker wants it.
let held;

const shell = {
  onprogress() {},

  // `files` is a promise of [path, file] pairs. `makeRequest` is given their paths.
  async askWithFiles(files, makeRequest) {
    const listed = await files.catch((error) => Promise.reject(`The files could not be listed: ${error.message}`));
    const handles = listed.map(([path, file]) => held.push({ path, file }) - 1);
    return this.ask(makeRequest(listed.map(([path]) => path)), handles);
  },

  ask(request, handles = []) {
    return new Promise((resolve, reject) => {
      if (stopped) return reject(stopped);
      waiting.set(++requests, { resolve, reject });
      worker.postMessage({ id: requests, request, handles });
    });
  },

  // Ends whatever the worker is doing, and forgets every file. Answers still awaited never come.
  restart() {
    worker?.terminate();
    waiting.clear();
    stopped = undefined;
    held = [];
    worker = new Worker("./worker.js", { type: "module" });
    const supply = supplier(worker, held);
    worker.onmessage = ({ data: { id, json, blob, error, progress, read } }) => {
      if (progress) return this.onprogress(progress);
      if (read) return supply(read);
      const { resolve, reject } = waiting.get(id);
      waiting.delete(id);
      if (json) resolve([json, blob]);
      else reject(error);
    };
    worker.onerror = ({ message }) => {
      stopped = `The repair engine stopped (${message ?? "it did not load"}). Start over, or try the command line.`;
      waiting.forEach(({ reject }) => reject(stopped));
    };
  },

  // The drop's entries must be taken before its event ends, so nothing is awaited until then.
  async dropped(transfer) {
    const items = [...transfer.items].filter((item) => item.kind === "file");
    const listings = items.map((item) => {
      const entry = item.webkitGetAsEntry();
      const file = item.getAsFile();
      return entry?.isDirectory ? filesIn(entry) : [[file.name, file]];
    });
    return (await Promise.all(listings)).flat();
  },

  async picked(input) {
    const files = [...input.files].map((file) => [file.webkitRelativePath || file.name, file]);
    // Choosing the same folder again should count as a change.
    input.value = "";
    return files;
  },

  async pasted(paths, texts) {
    return paths.map((path, index) => [path, new Blob([texts[index]])]);
  },

  async example() {
    const response = await fetch("./example.json");
    if (!response.ok) throw new Error(`example.json answered ${response.status}`);
    const blob = (base64) => new Blob([Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0))]);
    return Object.entries(await response.json()).map(([path, base64]) => [path, blob(base64)]);
  },
};

// Opens files for a worker, in the order that they were asked for.
function supplier(worker, held) {
  let sent = Promise.resolve();
  return (handles) => {
    sent = sent.then(async () => {
      const files = [];
      for (let start = 0; start < handles.length; start += OPENED_AT_ONCE) {
        const group = handles.slice(start, start + OPENED_AT_ONCE);
        files.push(...(await Promise.all(group.map((handle) => open(held[handle])))));
      }
      worker.postMessage({ files });
    });
  };
}

// A dropped file that has gone comes back with no blob.
function open({ path, file }) {
  if (!file.isFile) return { path, blob: file };
  return new Promise((resolve) => file.file((blob) => resolve({ path, blob }), () => resolve({ path })));
}

async function filesIn(entry) {
  if (entry.isFile) return [[entry.fullPath.slice(1), entry]];
  // The engine would leave these out anyway, and they can take minutes to list.
  if ([".git", ".venv", "node_modules"].includes(entry.name)) return [];
  const reader = entry.createReader();
  const listings = [];
  for (let batch; (batch = await new Promise((...settle) => reader.readEntries(...settle))).length; ) {
    listings.push(...batch.map(filesIn));
  }
  return (await Promise.all(listings)).flat();
}

await init();
shell.restart();
start_app(shell);
// Absent on plain HTTP, where the page works but is not kept for offline use.
navigator.serviceWorker?.register("./offline.js");
