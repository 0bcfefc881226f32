// 64-bit hashing with BigInt.
function prepare(n) {
  return () => {
    let hash = 0xcbf29ce484222325n;
    for (let i = 0; i < n; i++) hash = ((hash ^ BigInt(i & 255)) * 0x100000001b3n) & 0xffffffffffffffffn;
    return Number(hash % 1000003n);
  };
}

measureSizes(prepare, { small: [50, 55604], large: [50_000, 519909] });
