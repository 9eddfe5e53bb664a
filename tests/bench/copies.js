// A hook for Node's module loader: what a copy imports from this project is a copy too.
export async function resolve(specifier, context, nextResolve) {
  const resolved = await nextResolve(specifier, context);
  const copy = context.parentURL?.match(/\?copy=\d+$/)?.[0];
  const isOurs = specifier.startsWith(".") || specifier === "#host";
  return copy && isOurs ? { ...resolved, url: resolved.url + copy } : resolved;
}
