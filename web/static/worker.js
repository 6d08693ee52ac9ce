// Runs the repair library away from the page's thread, one request at a time.
import init, { Engine } from "./engine.js";

// The page answers reads in the order that they were asked.
const reads = [];

const browser = {
  async read(handles) {
    if (handles.length === 0) return [];
    postMessage({ read: [...handles] });
    return new Promise((resolve, reject) => reads.push({ resolve, reject }));
  },
  progress: (progress) => postMessage({ progress }),
};
const engine = init().then(() => new Engine(browser));

async function answer({ id, request, handles }) {
  try {
    const answer = await (await engine).answer(request, handles);
    const { json, attachment } = answer;
    answer.free();
    // With this type a browser shows a screenshot, but never runs a file as a page.
    postMessage({ id, json, blob: attachment && new Blob([attachment], { type: "application/octet-stream" }) });
  } catch (error) {
    // The engine's own faults are strings. Anything else means that it cannot go on.
    if (typeof error === "string") postMessage({ id, error });
    else reportError(error);
  }
}

function split({ buffer, sizes }) {
  let end = 0;
  return sizes.map((size) => new Uint8Array(buffer, (end += size) - size, size));
}

let queue = Promise.resolve();
onmessage = ({ data }) => {
  if (data.request) queue = queue.then(() => answer(data));
  else if (data.buffer) reads.shift().resolve(split(data));
  else reads.shift().reject(data.error);
};
// A trap in the middle of an answer rejects a promise that nobody holds.
onunhandledrejection = ({ reason }) => reportError(reason);
