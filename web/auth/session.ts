// There is no database, so what the server knows of a browser is in signed cookies. Their key comes from the client's
// secret: they outlast a restart, hold on every instance, and all end when that secret is changed.
import type { Context } from 'hono';
import { deleteCookie, getSignedCookie, setSignedCookie } from 'hono/cookie';
import type { CookieOptions } from 'hono/utils/cookie';
import { derive } from '../../host/access/key.js';
import type { OidcSettings, WebSettings } from '../../project/config/web.js';

export class SignedCookie<Value> {
  constructor(
    private readonly name: string,
    private readonly lifeSeconds: number,
  ) {}

  async read(c: Context, { url, oidc }: WebSettings): Promise<Value | undefined> {
    const text = oidc && (await getSignedCookie(c, this.secret(oidc, url), this.nameAt(url), this.options(url).prefix));
    const { value, expiresAtMs } = JSON.parse(text || '{}');
    return Date.now() < expiresAtMs ? value : undefined;
  }

  async write(c: Context, { url, oidc }: WebSettings, value: Value): Promise<void> {
    const text = JSON.stringify({ value, expiresAtMs: Date.now() + this.lifeSeconds * 1000 });
    if (oidc) await setSignedCookie(c, this.nameAt(url), text, this.secret(oidc, url), this.options(url));
  }

  remove(c: Context, { url }: WebSettings): void {
    deleteCookie(c, this.nameAt(url), this.options(url));
  }

  /** Projects under one host, whatever their paths and ports, share the browser's cookies. */
  private nameAt(url = ''): string {
    return `${this.name}-${derive(url, 'cookie name').slice(0, 8)}`;
  }

  /** A change in who counts as whom signs everybody out. */
  private secret({ clientSecret, ...identities }: OidcSettings, url = ''): string {
    return derive(clientSecret, JSON.stringify([this.name, url, identities]));
  }

  /** `__Host-` keeps a neighbouring subdomain from setting it. */
  private options(url = ''): CookieOptions {
    const secure = url.startsWith('https:') && ({ secure: true, prefix: 'host' } as const);
    return { path: '/', httpOnly: true, sameSite: 'Lax', maxAge: this.lifeSeconds, ...secure };
  }
}

export const session = new SignedCookie<string>('lastword-session', 12 * 3600);
