- insert:
    - id: browser-actors
      name: dsh-browser-actors
