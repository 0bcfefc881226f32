// Immutable updates and merges with object spread.
const defaults = { retries: 3, verbose: false, timeout: 100 };
const overrides = tabulate(500, (i) => ({ timeout: i, name: "job" }));

function run() {
  let state = { count: 0, total: 0, owner: "root", open: true };
  for (let i = 0; i < overrides.length; i++) {
    const options = { ...defaults, ...overrides[i] };
    state = { ...state, count: state.count + options.retries, total: state.total + options.timeout };
  }
  return state.count + state.total;
}

measure(overrides.length, run, 126250);
