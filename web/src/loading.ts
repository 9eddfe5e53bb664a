import { element, find, messageOf } from "./dom.js";

/**
 * Keeps a view out of reach until `load` succeeds. Meanwhile a notice above it says that it is
 * loading, or why it failed, with a button to try again.
 */
export async function whenLoaded<T>(name: string, load: () => Promise<T>): Promise<T> {
  const view = find("div", `${name}-view`);
  const parts = [...view.children];
  const notice = element("section", { className: "card notice" });
  view.prepend(notice);
  for (const part of parts) part.toggleAttribute("inert", true);
  for (;;) {
    notice.replaceChildren(element("p", { role: "status" }, "Loading…"));
    try {
      const loaded = await load();
      notice.remove();
      for (const part of parts) part.toggleAttribute("inert", false);
      return loaded;
    } catch (error) {
      await new Promise((onclick) =>
        notice.replaceChildren(
          element("p", { className: "error", role: "alert" }, messageOf(error)),
          element("button", { type: "button", onclick }, "Try again"),
        ),
      );
    }
  }
}

/** One of the page's own files. */
export async function fetchFile(address: URL, name: string): Promise<File> {
  try {
    const response = await fetch(address);
    if (!response.ok) throw new Error(`status ${response.status}`);
    return new File([await response.blob()], name);
  } catch (error) {
    throw new Error(`${name} could not be loaded: ${messageOf(error)}`, { cause: error });
  }
}
