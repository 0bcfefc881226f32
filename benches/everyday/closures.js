// Making, composing and calling closures.
const compose = (f, g) => (x) => g(f(x));
const counter = (count) => (step) => (count += step);

function prepare(n) {
  return () => {
    const steps = [];
    for (let i = 0; i < n; i++) steps.push(compose(counter(i), (x) => x + i));
    let value = 0;
    for (const step of steps) value = step(value) & 0xffff;
    return value;
  };
}

measureSizes(prepare, { small: [100, 9900], large: [100_000, 23904] });
