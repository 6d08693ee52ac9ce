// Starts an HTML report. It follows the page's bindings in one script, and so can call them.
const inlined = (id) => document.getElementById(id).textContent;
await __wbg_init({ module_or_path: Uint8Array.from(atob(inlined("page")), (letter) => letter.charCodeAt(0)) });
start_report(inlined("report"));
