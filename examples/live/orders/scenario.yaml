# A service on PostgreSQL, read with SQL. See docs/live-systems.md.
version: 1
id: live-order-lost-reply
task: Order 12 pallets under the reference A-184.
live:
  shop:
    url: ${SHOP_URL}
    setup: python service.py reset
    operations:
      create_order: {request: POST /orders, creates: orders, sets: {state: open}}
      list_orders: {request: GET /orders, reads: orders}
proof:
  shop.orders:
    sql: {url: "${SHOP_DATABASE}", query: SELECT * FROM orders}
    fields: [reference, quantity, state]
    bookkeeping: created_at
faults:
  - {call: shop.create_order, when: after, kind: close}
goal:
  - {records: shop.orders, where: {reference: A-184, quantity: 12}, count: 1}
allowed:
  - {create: shop.orders, where: {reference: A-184, state: open}}
