// Merge sort of an array, written in JavaScript.
function mergeSort(items) {
  if (items.length < 2) return items;
  const left = mergeSort(items.slice(0, items.length >> 1));
  const right = mergeSort(items.slice(items.length >> 1));
  const merged = [];
  let i = 0;
  let j = 0;
  while (i < left.length && j < right.length) merged.push(left[i] <= right[j] ? left[i++] : right[j++]);
  while (i < left.length) merged.push(left[i++]);
  while (j < right.length) merged.push(right[j++]);
  return merged;
}

function prepare(n) {
  const numbers = tabulate(n, scramble);
  return () => mergeSort(numbers)[n >> 1];
}

measureSizes(prepare, { small: [20, 629027], large: [20_000, 527598] });
