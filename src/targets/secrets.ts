/** Redacting a shorter secret would garble ordinary words, and so reveal what the secret is. */
const MIN_SECRET_LENGTH = 6;
/** A daemon gets a new token on every pass. The oldest secrets are dropped, because they expired long ago. */
const MAX_SECRETS = 1000;

/** Redacts secrets from output. cloudreap never prints a secret on purpose, but a cloud may echo one in an error. */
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
