// A chain of `then`, and `Promise.all`.
function prepare(n) {
  return () => {
    let chain = Promise.resolve(0);
    for (let i = 0; i < n; i++) chain = chain.then((sum) => sum + (i & 7));
    const others = tabulate(n, (i) => new Promise((resolve) => resolve(i)));
    return Promise.all([chain, ...others]).then((results) => results[0] + results[n]);
  };
}

measureSizesAsync(prepare, { small: [100, 441], large: [20_000, 89999] });
