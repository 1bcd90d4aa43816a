// The benchmarks' operators on controller-runtime. The one argument names the operator to run.
package main

import (
	"fmt"
	"os"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
)

type operator struct {
	options ctrl.Options
	setUp   func(ctrl.Manager) error
}

var operators = map[string]operator{
	"book":         {ctrl.Options{}, setUpBook},
	"backlog":      {tuned(), setUpBacklog},
	"typical":      {tuned(), setUpTypical},
	"read-one":     {tuned(), setUpReadOne},
	"list-members": {tuned(), setUpListMembers},
}

// The benchmark opens this file, and takes its length for the number of reconciles.
var tally = os.NewFile(3, "tally")

func countRun() {
	_, _ = tally.WriteString(".")
}

func main() {
	ctrl.SetLogger(zap.New())
	if err := run(os.Args[len(os.Args)-1]); err != nil {
		ctrl.Log.Error(err, "the operator failed")
		os.Exit(1)
	}
}

func run(name string) error {
	chosen, found := operators[name]
	if !found {
		return fmt.Errorf("there is no operator %q", name)
	}
	scheme := runtime.NewScheme()
	if err := clientgoscheme.AddToScheme(scheme); err != nil {
		return err
	}
	addKind[WidgetSpec](scheme, "Widget")
	addKind[AppSpec](scheme, "App")
	addKind[ClusterSpec](scheme, "Cluster")
	addKind[MemberSpec](scheme, "Member")
	metav1.AddToGroupVersion(scheme, groupVersion)

	chosen.options.Scheme = scheme
	// "0" opens no port.
	chosen.options.Metrics = metricsserver.Options{BindAddress: "0"}
	// This configuration has no client-side rate limit.
	manager, err := ctrl.NewManager(ctrl.GetConfigOrDie(), chosen.options)
	if err != nil {
		return err
	}
	if err := chosen.setUp(manager); err != nil {
		return err
	}
	return manager.Start(ctrl.SetupSignalHandler())
}
