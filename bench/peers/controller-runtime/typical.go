// The typical operator, tuned. It caches every Secret, so that a read costs no request.
package main

import (
	"context"
	"crypto/sha256"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

type AppSpec struct {
	Image    string `json:"image"`
	Replicas int32  `json:"replicas"`
	Config   string `json:"config"`
	Secret   string `json:"secret"`
}

type App = Object[AppSpec]

func setUpTypical(manager ctrl.Manager) error {
	if err := indexBy(manager, "spec.secret", func(spec AppSpec) string { return spec.Secret }); err != nil {
		return err
	}
	// Of a Deployment's many changes of status, only the end of its rollout matters.
	matters := predicate.Funcs{UpdateFunc: func(update event.UpdateEvent) bool {
		before, after := update.ObjectOld.(*appsv1.Deployment), update.ObjectNew.(*appsv1.Deployment)
		return before.Generation != after.Generation || hasRolledOut(before) != hasRolledOut(after)
	}}
	c := manager.GetClient()
	return ctrl.NewControllerManagedBy(manager).
		For(&App{}, specChanged).
		Owns(&corev1.ConfigMap{}, builder.WithPredicates(notCreated)).
		Owns(&corev1.Service{}, builder.WithPredicates(notCreated)).
		Owns(&appsv1.Deployment{}, builder.WithPredicates(notCreated, matters)).
		Watches(&corev1.Secret{}, enqueueReferrers[AppSpec](c, "spec.secret")).
		Complete(reconcile.AsReconciler(c, appReconciler{c}))
}

type appReconciler struct{ client.Client }

func (c appReconciler) Reconcile(ctx context.Context, app *App) (ctrl.Result, error) {
	countRun()
	var secret corev1.Secret
	if err := c.Get(ctx, client.ObjectKey{Namespace: app.Namespace, Name: app.Spec.Secret}, &secret); errors.IsNotFound(err) {
		return ctrl.Result{}, patchStatus(ctx, c, app, Status{}, waiting("SecretMissing", "The Secret does not exist"))
	} else if err != nil {
		return ctrl.Result{}, err
	}
	labels := map[string]string{"app": app.Name}

	var configMap corev1.ConfigMap
	if err := ensure(ctx, c, app, &configMap, func() {
		configMap.Data = map[string]string{"app.conf": app.Spec.Config}
	}); err != nil {
		return ctrl.Result{}, err
	}

	var deployment appsv1.Deployment
	if err := ensure(ctx, c, app, &deployment, func() {
		// The server's defaults are no difference.
		if spec := deploymentSpec(app, labels, &secret); !equality.Semantic.DeepDerivative(spec, deployment.Spec) {
			deployment.Spec = spec
		}
	}); err != nil {
		return ctrl.Result{}, err
	}

	var service corev1.Service
	if err := ensure(ctx, c, app, &service, func() {
		service.Spec.Selector = labels
		service.Spec.Ports = []corev1.ServicePort{{Name: "web", Protocol: corev1.ProtocolTCP, Port: 80, TargetPort: intstr.FromInt32(8080)}}
	}); err != nil {
		return ctrl.Result{}, err
	}

	condition := ready
	if !hasRolledOut(&deployment) {
		condition = waiting("RollingOut", "The Pods are starting")
	}
	return ctrl.Result{}, patchStatus(ctx, c, app, Status{URL: fmt.Sprintf("http://%s.%s.svc", app.Name, app.Namespace)}, condition)
}

func deploymentSpec(app *App, labels map[string]string, secret *corev1.Secret) appsv1.DeploymentSpec {
	digest := fmt.Sprintf("%x", sha256.Sum256(secret.Data["password"]))
	return appsv1.DeploymentSpec{
		Replicas: &app.Spec.Replicas,
		Selector: &metav1.LabelSelector{MatchLabels: labels},
		Template: corev1.PodTemplateSpec{
			ObjectMeta: metav1.ObjectMeta{Labels: labels, Annotations: map[string]string{"bench.example.com/password": digest}},
			Spec: corev1.PodSpec{
				Containers: []corev1.Container{{
					Name:         "app",
					Image:        app.Spec.Image,
					Ports:        []corev1.ContainerPort{{ContainerPort: 8080}},
					EnvFrom:      []corev1.EnvFromSource{{SecretRef: &corev1.SecretEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: secret.Name}}}},
					VolumeMounts: []corev1.VolumeMount{{Name: "config", MountPath: "/etc/app"}},
				}},
				Volumes: []corev1.Volume{{
					Name:         "config",
					VolumeSource: corev1.VolumeSource{ConfigMap: &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: app.Name}}},
				}},
			},
		},
	}
}

func hasRolledOut(deployment *appsv1.Deployment) bool {
	status, wanted := deployment.Status, *deployment.Spec.Replicas
	return status.ObservedGeneration == deployment.Generation &&
		status.Replicas == wanted && status.UpdatedReplicas == wanted && status.AvailableReplicas == wanted
}

func waiting(reason, message string) metav1.Condition {
	return metav1.Condition{Type: "Ready", Status: metav1.ConditionFalse, Reason: reason, Message: message}
}
