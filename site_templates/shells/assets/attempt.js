// A task's page in a frame gives itself to the page that compares attempts. Under file:// that one can't read it.
if (parent !== window) {
  parent.postMessage(document.querySelector("article").outerHTML, location.protocol === "file:" ? "*" : location.origin);
}
