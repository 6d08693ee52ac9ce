// A WebView has one window, so what would open another opens in this one.
window.open = (url) => {
  if (url) top.location.assign(new URL(url, location.href));
  return null;
};
for (const kind of ["click", "submit"]) {
  addEventListener(
    kind,
    (event) => {
      const opener = event.composedPath().find((node) => node.matches?.("a[href], area[href], form"));
      const target = opener?.getAttribute("target") ?? document.querySelector("base[target]")?.target;
      if (opener && target === "_blank") opener.setAttribute("target", "_top");
    },
    true,
  );
}
