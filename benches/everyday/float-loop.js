// Integrating an orbit, with operations that IEEE 754 defines exactly.
function prepare(n) {
  return () => {
    let x = 1, y = 0, dx = 0, dy = 1.1;
    for (let i = 0; i < n; i++) {
      const squared = x * x + y * y;
      const pull = 0.001 / (squared * Math.sqrt(squared));
      dx -= x * pull;
      dy -= y * pull;
      x += dx * 0.001;
      y += dy * 0.001;
    }
    return Math.round(x * 1e9);
  };
}

measureSizes(prepare, { small: [500, 878810568], large: [500_000, 476080671] });
