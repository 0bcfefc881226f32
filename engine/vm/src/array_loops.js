// The loops of the array methods that take a callback, after their checks. Here, an assignment to an element defines it.
({
  forEach(array, callback) {
    for (let i = 0, length = array.length; i < length; i++) if (i in array) callback(array[i], i, array);
  },
  map(array, callback, result) {
    const length = array.length;
    for (let i = 0; i < length; i++) if (i in array) result[i] = callback(array[i], i, array);
    if (result.length !== length) result.length = length;
    return result;
  },
  filter(array, callback) {
    const result = [];
    for (let i = 0, length = array.length; i < length; i++) {
      if (i in array) {
        const item = array[i];
        if (callback(item, i, array)) result[result.length] = item;
      }
    }
    return result;
  },
  reduce(array, callback, total, start) {
    for (let i = start, length = array.length; i < length; i++) if (i in array) total = callback(total, array[i], i, array);
    return total;
  },
  some(array, callback) {
    for (let i = 0, length = array.length; i < length; i++) if (i in array && callback(array[i], i, array)) return true;
    return false;
  },
  every(array, callback) {
    for (let i = 0, length = array.length; i < length; i++) if (i in array && !callback(array[i], i, array)) return false;
    return true;
  },
  find(array, callback) {
    for (let i = 0, length = array.length; i < length; i++) {
      const item = array[i];
      if (callback(item, i, array)) return item;
    }
  },
  findIndex(array, callback) {
    for (let i = 0, length = array.length; i < length; i++) if (callback(array[i], i, array)) return i;
    return -1;
  },
})
