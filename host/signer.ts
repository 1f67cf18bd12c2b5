import { Webhook } from 'standardwebhooks';

/** Standard Webhooks secrets are base64, after `whsec_`. Any other text is taken as the key's own bytes. */
export function signerOf(secret: string): Webhook {
  const isEncoded =
    secret.startsWith('whsec_') || /^([A-Za-z0-9+/]{4})+([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$/.test(secret);
  return isEncoded ? new Webhook(secret) : new Webhook(Buffer.from(secret), { format: 'raw' });
}
