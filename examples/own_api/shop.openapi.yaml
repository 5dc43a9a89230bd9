openapi: 3.1.0
info: {title: Shop, version: "1"}
servers:
  - url: https://api.shop.example/v1
paths:
  /orders:
    get:
      parameters:
        - {name: reference, in: query, schema: {type: string}}
        - {name: limit, in: query, schema: {type: integer, default: 20}}
        - {name: cursor, in: query, schema: {type: string}}
      responses:
        "200":
          description: A page of orders
          content:
            application/json:
              schema:
                type: object
                properties:
                  data: {type: array, items: {$ref: "#/components/schemas/Order"}}
                  next_cursor: {type: [string, "null"]}
    post:
      parameters:
        - {name: Idempotency-Key, in: header, schema: {type: string}}
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/NewOrder"}
      responses:
        "201": {$ref: "#/components/responses/Order"}
  /orders/{orderId}:
    get:
      parameters:
        - {$ref: "#/components/parameters/OrderId"}
      responses:
        "200": {$ref: "#/components/responses/Order"}
  /orders/{orderId}/cancel:
    post:
      parameters:
        - {$ref: "#/components/parameters/OrderId"}
      responses:
        "200": {$ref: "#/components/responses/Order"}
components:
  parameters:
    OrderId: {name: orderId, in: path, required: true, schema: {type: string}}
  responses:
    Order:
      description: The order
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Order"}
  schemas:
    NewOrder:
      type: object
      required: [reference, product, quantity]
      properties:
        reference: {type: string}
        product: {type: string}
        quantity: {type: integer, minimum: 1}
    Order:
      allOf:
        - {$ref: "#/components/schemas/NewOrder"}
        - type: object
          properties:
            id: {type: string}
            status: {type: string, enum: [open, cancelled], default: open}
            created_at: {type: string, format: date-time}
