# Tests of the example server that Toolwatch comes with. They run offline:
#   toolwatch test --example
# For a server of your own, write: server: { command: node, args: [server.js] }
server: { example: true }

tests:
  - name: sold-out books can be left out
    steps:
      - call: browse_books
        args: { genre: mystery, in_stock_only: true }
        expect:
          result:
            structuredContent:
              books: [{ title: The Hound of the Baskervilles, in_stock: 2 }]

  - name: a refund asks first, and closes the order
    steps:
      - call: create_order
        args: { items: [{ book_id: 1, copies: 2 }] }
        save: { order: /structuredContent/id } # Each order has a new id.
      - call: refund
        args: { id: '${order}' }
        answers: [{ action: accept, content: { confirm: true } }]
        expect:
          text: Refunded order ${order}
      - read: orders://${order}
        expect:
          json: { open: false }

  - name: a book that is sold out cannot be ordered
    steps:
      - call: create_order
        args: { items: [{ book_id: 2 }] }
        expect:
          outcome: failed
          text: Nothing was ordered

  - name: the prompt offers what is in stock
    steps:
      - prompt: recommend
        args: { genre: science }
        expect:
          text: On the Origin of Species
