// `JSON.stringify` of a list of records.
function prepare(n) {
  const orders = tabulate(n, (i) => ({ id: i, note: 'say "' + i + '"', total: i / 4, paid: i % 2 === 0, lines: [i, 2] }));
  return () => {
    const text = JSON.stringify(orders);
    return text.length + text.charCodeAt(text.length >> 1);
  };
}

measureSizes(prepare, { small: [10, 699], large: [10_000, 777289] });
