export { deliverNotification } from './deliver-notification.js';
export { reviewLoop } from './review-loop.js';
