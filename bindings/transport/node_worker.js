// Shadows the Worker of Emscripten's Node glue. The pool's workers must not inherit the process's
// flags: --input-type stops them from starting, and --import would load a user's hooks in each.
// eslint-disable-next-line no-unused-vars
var Worker = class extends require("worker_threads").Worker {
  constructor(url, options) {
    super(url, { ...options, execArgv: [] });
    this.hasLoaded = false;
    this.once("message", () => (this.hasLoaded = true));
  }

  // The glue would end the process. But a worker that never started leaves the pool as it was.
  emit(name, ...details) {
    if (name !== "error" || this.hasLoaded) return super.emit(name, ...details);
    process.emitWarning(
      `tensornest: a worker could not start, so jobs go without it (${details[0]})`,
    );
    return true;
  }
};
