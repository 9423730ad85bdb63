type Indexer<T> = (row: T) => string | null | readonly string[];

/**
 * Rows in creation order, with secondary indexes. Reading a page takes time in proportion to the page, not the table.
 */
export class Table<T extends { id: string }, Index extends string = never> {
  readonly #rows: (T | undefined)[] = [];
  /** Deleted rows keep their position, since Nova accepts them as markers. */
  readonly #positions = new Map<string, number>();
  readonly #indexes = new Map<string, { keysOf: Indexer<T>; rows: Map<string, Set<T>> }>();

  constructor(indexers?: Record<Index, Indexer<T>>) {
    for (const [name, keysOf] of Object.entries<Indexer<T>>(indexers ?? {})) {
      this.#indexes.set(name, { keysOf, rows: new Map() });
    }
  }

  get(id: string | null | undefined): T | undefined {
    return this.#rows[this.#positions.get(id ?? '') ?? -1];
  }

  everHeld(id: string): boolean {
    return this.#positions.has(id);
  }

  add(row: T): T {
    this.#positions.set(row.id, this.#rows.push(row) - 1);
    this.#link(row);
    return row;
  }

  /** Indexed fields must change through here. */
  update(row: T, changes: Partial<T>): T {
    this.#unlink(row);
    Object.assign(row, changes);
    if (this.get(row.id) === row) this.#link(row);
    return row;
  }

  delete(row: T): void {
    const position = this.#positions.get(row.id);
    if (position !== undefined) this.#rows[position] = undefined;
    this.#unlink(row);
  }

  by(index: Index, key: string): T[] {
    return [...(this.#indexes.get(index)?.rows.get(key) ?? [])];
  }

  first(index: Index, key: string): T | undefined {
    return this.#indexes.get(index)?.rows.get(key)?.values().next().value;
  }

  all(): T[] {
    return [...this.scan()];
  }

  /** The rows after `marker`. `filters` may narrow them, where one names `id` or an index; the caller still filters. */
  *scan(marker?: string | null, filters?: URLSearchParams): Generator<T> {
    const start = (this.#positions.get(marker ?? '') ?? -1) + 1;
    const narrowed = filters && this.#narrow(filters);
    if (narrowed) {
      const position = (row: T): number => this.#positions.get(row.id) ?? -1;
      yield* narrowed.filter((row) => position(row) >= start).sort((a, b) => position(a) - position(b));
      return;
    }
    for (let position = start; position < this.#rows.length; position++) {
      const row = this.#rows[position];
      if (row) yield row;
    }
  }

  #narrow(filters: URLSearchParams): T[] | undefined {
    if (filters.has('id')) return [...new Set(filters.getAll('id'))].flatMap((id) => this.get(id) ?? []);
    const index = [...this.#indexes.keys()].find((name) => filters.has(name) && filters.getAll(name).every(Boolean));
    if (index === undefined) return undefined;
    return [...new Set(filters.getAll(index).flatMap((key) => this.by(index as Index, key)))];
  }

  #link(row: T): void {
    for (const { keysOf, rows } of this.#indexes.values()) {
      for (const key of [keysOf(row)].flat()) if (key) rows.set(key, (rows.get(key) ?? new Set<T>()).add(row));
    }
  }

  #unlink(row: T): void {
    for (const { keysOf, rows } of this.#indexes.values()) {
      for (const key of [keysOf(row)].flat()) if (key) rows.get(key)?.delete(row);
    }
  }
}
