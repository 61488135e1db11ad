/** A person's history. What it is narrowed to stands in the address's fragment, and links that are `alike` keep it. */
class Timeline {
  constructor(element) {
    this.menu = element.querySelector("select");
    this.events = [...element.querySelectorAll(".timeline > li")];
    this.ticks = element.querySelector(".strip").children;
    this.menu.oninput = () => this.narrow(this.menu.value);
    for (const link of document.querySelectorAll("#wishes a[href^='#']")) {
      link.onclick = (event) => {
        event.preventDefault();
        this.narrow(link.hash.slice(1));
        element.scrollIntoView({ block: "nearest" });
      };
    }
    window.onhashchange = () => this.narrow(location.hash.slice(1));
    this.narrow(this.menu.value || location.hash.slice(1));
  }

  narrow(asked) {
    const key = [...this.menu.options].some((option) => option.value === asked) ? asked : "";
    this.menu.value = key;
    this.events.forEach((item, index) => {
      item.hidden = key !== "" && !item.dataset.keys.split(" ").includes(key);
      this.ticks[index].classList.toggle("left-out", item.hidden);
    });
    for (const link of document.querySelectorAll("a.alike")) link.hash = key;
    history.replaceState(null, "", key ? `#${key}` : location.pathname + location.search);
    document.dispatchEvent(new Event("playersshown"));
  }
}

new Timeline(document.querySelector("#history"));
