export function append<Key, Value>(map: Map<Key, Value[]>, key: Key, value: Value): void {
  const values = map.get(key);
  if (values) values.push(value);
  else map.set(key, [value]);
}

export function groupBy<Key, Value>(values: Iterable<Value>, keyOf: (value: Value) => Key): Map<Key, Value[]> {
  const groups = new Map<Key, Value[]>();
  for (const value of values) append(groups, keyOf(value), value);
  return groups;
}

/**
 * Does what `{ ...base, ...fields }` does. Use it for objects that are made for every resource of a scan: if a literal
 * starts with a spread and adds a field, Node 20 gives each such object a hidden class of its own. That takes about
 * twenty times as long, and a kilobyte of memory.
 */
export function copyWith<Base extends Partial<Whole>, Whole = Base>(
  base: Base,
  fields: NoInfer<Omit<Whole, keyof Base> & Partial<Whole>>,
): Whole {
  return Object.assign<object, unknown, unknown>({}, base, fields) as Whole;
}
