// Starts the repair page, and does for it what only a browser can: run a worker and list the user's files.
import init, { start_app } from "./page.js";

// The worker holds a zip twice while it opens it, within 4 GB in all.
const MAX_FILE_MB = 1024;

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

// Reads files for a worker. Batches are read side by side, and sent in the order that they were asked for.
function supplier(worker, files) {
  let sent = Promise.resolve();
  return (handles) => {
    const reply = readTogether(handles.map((handle) => files[handle])).catch((error) => ({ error }));
    sent = sent.then(() => reply).then((reply) => worker.postMessage(reply, reply.buffer ? [reply.buffer] : []));
  };
}

// Chromium reads one blob made of many files in little more than half the time that it takes over each in turn.
async function readTogether(files) {
  const blobs = await Promise.all(files.map(open));
  try {
    return { buffer: await new Blob(blobs).arrayBuffer(), sizes: blobs.map((blob) => blob.size) };
  } catch (error) {
    await Promise.all(blobs.map((blob, index) => blob.arrayBuffer().catch(() => unreadable(files[index].path))));
    throw `The files could not be read: ${error.message}`;
  }
}

async function open({ path, file }) {
  const opening = new Promise((resolve, reject) => (file.isFile ? file.file(resolve, reject) : resolve(file)));
  const blob = await opening.catch(() => unreadable(path));
  if (blob.size > MAX_FILE_MB * 2 ** 20) {
    throw `${path} is larger than ${MAX_FILE_MB} MB. If it is a zip, unpack it and drop the folder.`;
  }
  // A picked file that has gone has no size, and would add nothing to a larger blob without failing.
  if (blob.size === 0) await blob.arrayBuffer().catch(() => unreadable(path));
  return blob;
}

function unreadable(path) {
  throw `${path} could not be read. If it has changed or moved since you chose it, choose it again.`;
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
