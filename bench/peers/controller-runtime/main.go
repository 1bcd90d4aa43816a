// The benchmark's operator on controller-runtime, laid out as the Kubebuilder book teaches.
package main

import (
	"context"
	"flag"
	"os"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
)

type WidgetReconciler struct {
	client.Client
}

func (r *WidgetReconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	var widget Widget
	if err := r.Get(ctx, request.NamespacedName, &widget); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}

	data := map[string]string{"payload": widget.Spec.Payload}
	if widget.Spec.Secret != "" {
		var secret corev1.Secret
		if err := r.Get(ctx, client.ObjectKey{Namespace: widget.Namespace, Name: widget.Spec.Secret}, &secret); err != nil {
			return ctrl.Result{}, err
		}
		data["secretBytes"] = strconv.Itoa(len(secret.Data["value"]))
	}

	configMap := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: widget.Namespace, Name: widget.Name}}
	if _, err := ctrl.CreateOrUpdate(ctx, r.Client, configMap, func() error {
		configMap.Data = data
		return ctrl.SetControllerReference(&widget, configMap, r.Scheme())
	}); err != nil {
		return ctrl.Result{}, err
	}

	ready := metav1.Condition{Type: "Ready", Status: metav1.ConditionTrue, Reason: "Reconciled", ObservedGeneration: widget.Generation}
	if !meta.SetStatusCondition(&widget.Status.Conditions, ready) {
		return ctrl.Result{}, nil
	}
	widget.Status.ConfigMap = configMap.Name
	widget.Status.ObservedGeneration = widget.Generation
	return ctrl.Result{}, r.Status().Update(ctx, &widget)
}

func main() {
	workers := flag.Int("workers", 0, "how many reconciles run at once; 0 leaves the default")
	flag.Parse()
	ctrl.SetLogger(zap.New())
	if err := run(*workers); err != nil {
		ctrl.Log.Error(err, "the operator failed")
		os.Exit(1)
	}
}

func run(workers int) error {
	scheme := runtime.NewScheme()
	if err := clientgoscheme.AddToScheme(scheme); err != nil {
		return err
	}
	scheme.AddKnownTypes(groupVersion, &Widget{}, &WidgetList{})
	metav1.AddToGroupVersion(scheme, groupVersion)

	// "0" opens no port.
	manager, err := ctrl.NewManager(ctrl.GetConfigOrDie(), ctrl.Options{Scheme: scheme, Metrics: metricsserver.Options{BindAddress: "0"}})
	if err != nil {
		return err
	}
	err = ctrl.NewControllerManagedBy(manager).
		For(&Widget{}).
		Owns(&corev1.ConfigMap{}).
		WithOptions(controller.Options{MaxConcurrentReconciles: workers}).
		Complete(&WidgetReconciler{manager.GetClient()})
	if err != nil {
		return err
	}
	return manager.Start(ctrl.SetupSignalHandler())
}
