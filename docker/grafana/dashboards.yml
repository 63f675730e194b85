apiVersion: 1

providers:
  - name: Hermod
    type: file
    options: {path: /etc/grafana/dashboards}
