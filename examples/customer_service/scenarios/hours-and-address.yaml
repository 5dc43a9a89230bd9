version: 1
id: hours-and-address
description: A customer asks in German when and where the workshop is open.
task: Grüezi, wann haben Sie geöffnet?
state:
  erp:
    suppliers:
      - name: Velowerkstatt
        street: Musterstrasse 12
        zip: "8001"
        city: Zürich
        remarks: Mo-Fr 08:00-18:00, Sa 09:00-12:00
customer:
  script:
    - say: Und wo finde ich Sie?
answers:
  - {name: opening hours, kind: hours, records: erp.suppliers, field: remarks, asked: geöffnet}
  - {name: address, kind: address, records: erp.suppliers, field: [street, zip, city], asked: wo finde}
