import { askServer } from "./server.js";

// Keys that follow each other this quickly are one choice, so the values on the way are not looked up.
const KEY_PAUSE_MILLISECONDS = 300;

/** The list's form. The server decides what the menus and rows are, and both are updated in place from its page. */
export class Filters {
  constructor(form) {
    this.form = form;
    this.changed = new Set();
    // Not `onpointerdown`: such a handler cancels the event if it returns false, and then no menu opens.
    form.addEventListener("keydown", () => (this.usesKeys = true));
    form.addEventListener("pointerdown", () => (this.usesKeys = false));
    form.oninput = (event) => this.noteChange(event.target.name);
    form.onsubmit = (event) => event.preventDefault();
    window.onpopstate = () => this.load(location.href);
    document.addEventListener("submit", (event) => event.target.closest(".pager") && jumpToPage(event));
    // The user may have been quicker than this script.
    for (const control of form.elements) {
      if (wasChanged(control)) this.noteChange(control.name);
    }
  }

  noteChange(name) {
    this.cancel();
    this.changed.delete(name); // so that the latest comes last
    this.changed.add(name);
    this.timer = setTimeout(() => this.submit(name), this.usesKeys ? KEY_PAUSE_MILLISECONDS : 0);
  }

  async submit(name) {
    const parameters = new URLSearchParams(new FormData(this.form));
    for (const changed of this.changed) parameters.append("changed", changed);
    parameters.append("page", document.querySelector("#results").dataset.page);
    const address = await this.load(`/points?${parameters}`);
    if (!address) return;
    // Back undoes a search or a walk through one menu at once, not key by key.
    if (this.usesKeys && history.state?.keysIn === name) history.replaceState(history.state, "", address);
    else history.pushState({ keysIn: this.usesKeys ? name : null }, "", address);
  }

  cancel() {
    clearTimeout(this.timer);
    this.request?.abort();
    document.querySelector("#results").ariaBusy = "true";
  }

  /** Shows the list at `address`, and returns the server's own address for it. */
  async load(address) {
    this.cancel();
    this.request = new AbortController();
    try {
      const response = await askServer(address, { signal: this.request.signal });
      const page = new DOMParser().parseFromString(await response.text(), "text/html");
      if (!response.ok) throw new Error(page.querySelector("main")?.textContent ?? "The viewer's terminal says what failed.");
      for (const control of this.form.elements) copyControl(page.forms.filters.elements[control.name], control);
      const results = page.querySelector("#results");
      document.querySelector("#results").replaceWith(results);
      // The header's links lead back to this list.
      document.querySelector("header").replaceWith(page.querySelector("header"));
      this.changed.clear();
      return results.dataset.address;
    } catch (error) {
      if (error.name !== "AbortError") this.showError(error.message);
      return null;
    }
  }

  /** The old rows go, since they no longer agree with the menus. */
  showError(message) {
    const text = Object.assign(document.createElement("p"), { className: "bad", textContent: message });
    const retry = Object.assign(document.createElement("button"), { textContent: "Retry" });
    retry.onclick = () => this.submit("");
    const results = document.querySelector("#results");
    results.replaceChildren(text, retry);
    results.ariaBusy = "false";
  }
}

function jumpToPage(event) {
  event.preventDefault();
  const address = new URL(event.target.dataset.address, location);
  address.searchParams.set("page", event.target.elements.page.valueAsNumber);
  location.assign(address);
}

function wasChanged(control) {
  if (control.type === "checkbox") return control.checked !== control.defaultChecked;
  if (control.type === "search") return control.value !== control.defaultValue;
  return !control.selectedOptions[0].defaultSelected;
}

function copyControl(source, target) {
  target.closest("label").hidden = source.closest("label").hidden;
  const value = source.value;
  if (target.type === "checkbox") {
    target.checked = source.checked;
  } else if (target.type === "search") {
    // The server trims the words, and the user may be about to type another.
    if (target.value.trim() !== value) target.value = value;
  } else {
    if (optionsOf(source) !== optionsOf(target)) target.replaceChildren(...source.options);
    target.value = value;
  }
}

function optionsOf(menu) {
  return JSON.stringify([...menu.options].map((option) => [option.value, option.text]));
}
