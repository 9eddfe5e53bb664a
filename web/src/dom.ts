// Text reaches the page only as text nodes and properties, never as markup.

export type Child = Node | string;
type Tags = HTMLElementTagNameMap;

export function element<Tag extends keyof Tags>(
  tag: Tag,
  properties: Partial<Omit<Tags[Tag], "innerHTML" | "outerHTML" | "style">> = {},
  ...children: Child[]
): Tags[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Gives the style sheet a number from 0 to 1 to draw, as `--level`. */
export function withLevel<E extends HTMLElement>(target: E, level: number): E {
  target.style.setProperty("--level", level.toFixed(3));
  return target;
}

export function find<Tag extends keyof Tags>(tag: Tag, id: string): Tags[Tag] {
  const found = document.querySelector<Tags[Tag]>(`${tag}#${id}`);
  if (!found) throw new Error(`the page has no ${tag}#${id}`);
  return found;
}

export const messageOf = (error: unknown) =>
  error instanceof Error ? error.message : String(error);

/** Runs `work`, and shows its error in `alert`, or clears that. */
export function attempt(alert: HTMLElement, work: () => Promise<void>): void {
  alert.textContent = "";
  work().catch((error: unknown) => {
    alert.textContent = messageOf(error);
  });
}

export function onSubmit(formId: string, alert: HTMLElement, work: () => Promise<void>): void {
  find("form", formId).onsubmit = (event) => {
    event.preventDefault();
    attempt(alert, work);
  };
}

export function onFileChosen(inputId: string, open: (file: File) => void): void {
  const input = find("input", inputId);
  input.onchange = () => {
    const file = input.files?.[0];
    if (file) open(file);
    input.value = ""; // or choosing the same file again would do nothing
  };
}

export function saveAs(name: string, bytes: BlobPart): void {
  const href = URL.createObjectURL(new Blob([bytes]));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
