export function totalOf(orders) {
  return orders.reduce((sum, order) => sum + order.cents, 0);
}
