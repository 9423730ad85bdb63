/** Blanking anything shorter would garble ordinary words, and so show what the secret is. */
const MIN_SECRET_LENGTH = 6;
/** A daemon gets a new token every pass; the oldest have long expired. */
const MAX_SECRETS = 1000;

/** The last line of defence: code does not print secrets, but a cloud may echo one in an error. */
export class Secrets {
  readonly #values = new Set<string>();

  hide(secret: string | undefined): void {
    if (!secret || secret.length < MIN_SECRET_LENGTH) return;
    for (const form of [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret.toWellFormed())]) {
      this.#values.delete(form);
      this.#values.add(form);
    }
    for (const oldest of this.#values) if (this.#values.size > MAX_SECRETS) this.#values.delete(oldest);
  }

  redact(text: string): string {
    let redacted = text;
    for (const value of this.#values) redacted = redacted.replaceAll(value, '[hidden]');
    return redacted;
  }
}
