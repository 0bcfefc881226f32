// Quicksort of an `Int32Array`, written in JavaScript.
function quicksort(items, low, high) {
  if (low >= high) return;
  const pivot = items[(low + high) >> 1];
  let i = low;
  let j = high;
  while (i <= j) {
    while (items[i] < pivot) i++;
    while (items[j] > pivot) j--;
    if (i <= j) {
      const swapped = items[i];
      items[i++] = items[j];
      items[j--] = swapped;
    }
  }
  quicksort(items, low, j);
  quicksort(items, i, high);
}

function prepare(n) {
  const numbers = Int32Array.from(tabulate(n, scramble));
  return () => {
    const copy = numbers.slice();
    quicksort(copy, 0, n - 1);
    return copy[n >> 1];
  };
}

measureSizes(prepare, { small: [50, 506627], large: [50_000, 525553] });
