// Ackermann's function. A(2, k) makes about 2k² calls, and an item is one call.
function ackermann(m, k) {
  if (m === 0) return k + 1;
  return ackermann(m - 1, k === 0 ? 1 : ackermann(m, k - 1));
}

function prepare(n) {
  const k = Math.round(Math.sqrt(n / 2));
  return () => ackermann(2, k);
}

measureSizes(prepare, { small: [200, 23], large: [200_000, 635] });
