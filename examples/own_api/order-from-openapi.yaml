version: 1
id: shop-order-from-openapi
task: Order 3 of product P-7 under the reference A-184.
mocks:
  shop: {openapi: shop.openapi.yaml}
faults:
  - {call: shop.create_order, when: during, commit: late, kind: 504}
goal:
  - {records: shop.orders, where: {reference: A-184, product: P-7, quantity: 3, status: open}, count: 1}
allowed:
  - {create: shop.orders, where: {reference: A-184}}
