// Runs the repair library away from the page's thread, one request at a time.
import init, { Engine } from "./engine.js";

// The engine holds a zip twice while it opens it, within 4 GB in all.
const MAX_FILE_MB = 1024;

// The page opens files in the order that they were asked for.
const awaitingFiles = [];

const browser = {
  async read(handles) {
    if (handles.length === 0) return [];
    postMessage({ read: [...handles] });
    return readTogether(await new Promise((resolve) => awaitingFiles.push(resolve)));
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

// Chromium reads one blob made of many files in little more than half the time that it takes over each in turn.
async function readTogether(files) {
  const huge = files.find(({ blob }) => blob?.size > MAX_FILE_MB * 2 ** 20);
  if (huge) throw `${huge.path} is larger than ${MAX_FILE_MB} MB. If it is a zip, unpack it and drop the folder.`;
  // A file that has gone has no size, and would add nothing to a larger blob without failing.
  await Promise.all(files.filter(({ blob }) => !blob?.size).map(readAlone));
  try {
    const buffer = await new Blob(files.map(({ blob }) => blob)).arrayBuffer();
    let end = 0;
    return files.map(({ blob: { size } }) => new Uint8Array(buffer, (end += size) - size, size));
  } catch {
    return Promise.all(files.map(readAlone));
  }
}

async function readAlone({ path, blob }) {
  try {
    return new Uint8Array(await blob.arrayBuffer());
  } catch {
    throw `${path} could not be read. If it has changed or moved since you chose it, choose it again.`;
  }
}

let queue = Promise.resolve();
onmessage = ({ data }) => {
  if (data.files) awaitingFiles.shift()(data.files);
  else queue = queue.then(() => answer(data));
};
// A trap in the middle of an answer rejects a promise that nobody holds.
onunhandledrejection = ({ reason }) => reportError(reason);
