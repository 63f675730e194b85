hermod_test(metrics hermod_metrics)
