// The product of two square matrices, held as arrays of arrays. An item is one multiplication.
function prepare(n) {
  const side = Math.round(Math.cbrt(n));
  const matrix = (seed) => tabulate(side, (i) => tabulate(side, (j) => (scramble(seed + i * side + j) % 64) / 8 + 0.0625));
  const a = matrix(1);
  const b = matrix(2);
  return () => {
    const product = [];
    for (let i = 0; i < side; i++) {
      const row = [];
      for (let j = 0; j < side; j++) {
        let sum = 0;
        for (let k = 0; k < side; k++) sum += a[i][k] * b[k][j];
        row.push(sum);
      }
      product.push(row);
    }
    return product[side - 1][side >> 1];
  };
}

measureSizes(prepare, { small: [1000, 126], large: [1_000_000, 1613.40625] });
