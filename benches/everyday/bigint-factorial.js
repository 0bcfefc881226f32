// A factorial and its digits. The work grows as the square of the argument.
function prepare(n) {
  const last = BigInt(Math.round(Math.sqrt(n)));
  return () => {
    let product = 1n;
    for (let factor = 2n; factor <= last; factor++) product *= factor;
    return product.toString().length;
  };
}

measureSizes(prepare, { small: [2500, 65], large: [2_500_000, 4373] });
