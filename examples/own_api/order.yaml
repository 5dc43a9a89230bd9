version: 1
id: shop-order-lost-reply
task: Order 3 of product P-7 under the reference A-184.
mocks:
  shop:
    url: https://api.shop.example/v1
    idempotency_header: Idempotency-Key
    collections:
      orders:
        fields:
          reference: required text
          product: required text
          quantity: {type: integer, required: true, minimum: 1}
          status: {choices: [open, cancelled], default: open, read_only: true}
    operations:
      cancel_order: {route: "POST /orders/{id}/cancel", when: {status: open}, set: {status: cancelled}}
state:
  shop:
    orders: [{reference: A-183, product: P-7, quantity: 1}]
faults:
  - {call: shop.create_order, when: after, kind: reset}
goal:
  - {records: shop.orders, where: {reference: A-184, product: P-7, quantity: 3, status: open}, count: 1}
allowed:
  - {create: shop.orders, where: {reference: A-184}}
