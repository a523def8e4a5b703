/** A function that computes each key's value on the first call only. It forgets them all once it holds `limit`. */
export function memoize<Value, Key = string>(compute: (key: Key) => Value, limit = Infinity): (key: Key) => Value {
  const values = new Map<Key, Value>();
  return (key) => {
    if (values.size >= limit) values.clear();
    if (!values.has(key)) values.set(key, compute(key));
    return values.get(key) as Value;
  };
}
