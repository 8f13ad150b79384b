/** Returns the new value, or undefined to decline. It is called again after each write conflict. */
export type Edit<Value> = (value: Value | undefined) => Value | undefined | Promise<Value | undefined>;

/** `outrun`: every try lost to a concurrent write. */
export type EditOutcome = 'updated' | 'declined' | 'outrun';

/** Every try to write a row lost to a concurrent write. Nothing is wrong, and the call can be retried. */
export class Contended extends Error {
  constructor(what: string) {
    super(`Too many others are changing ${what} just now`);
  }
}

/** A value that all instances read and edit. */
export interface Shared<Value> {
  read(): Promise<Value | undefined>;
  update(edit: Edit<Value>): Promise<EditOutcome>;
  /** With `when`, only a value that passes it is removed, and none that has been written since. */
  remove(when?: (value: Value) => boolean): Promise<void>;
}

/** A row is cut off, or of a format that this version does not know. It is never guessed at or written over. */
export class UnreadableRow extends Error {
  readonly partition: string;
  readonly key: string;

  constructor({ partition, key }: { partition: string; key: string }, why: string) {
    super(`Row ${partition}/${key} in Table Storage ${why}`);
    this.partition = partition;
    this.key = key;
  }
}
