// What a careful expert does in every operator: many workers, few reconciles, and no write that is needless or refused.
package main

import (
	"context"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
)

var (
	// A write of the status causes no reconcile.
	specChanged = builder.WithPredicates(predicate.GenerationChangedPredicate{})
	// Nor does the creation of a child, which the reconciler has just done itself.
	notCreated = predicate.Funcs{CreateFunc: func(event.CreateEvent) bool { return false }}

	ready = metav1.Condition{Type: "Ready", Status: metav1.ConditionTrue, Reason: "Reconciled"}
)

func tuned() ctrl.Options {
	return ctrl.Options{
		Controller: config.Controller{MaxConcurrentReconciles: 16},
		Cache:      cache.Options{DefaultTransform: cache.TransformStripManagedFields()},
		// A stale cache would have a child created twice, or a status left as it should not be.
		Client: client.Options{Cache: &client.CacheOptions{EnableReadYourWritesConsistency: new(true)}},
	}
}

// ensure creates a child, or patches it if mend changes it. Both go as they cost the server least: a creation as
// protobuf, and a patch with only the difference. Afterwards child is the live object.
func ensure(ctx context.Context, c client.Client, owner, child client.Object, mend func()) error {
	child.SetNamespace(owner.GetNamespace())
	child.SetName(owner.GetName())
	err := c.Get(ctx, client.ObjectKeyFromObject(child), child)
	if client.IgnoreNotFound(err) != nil {
		return err
	}
	before := child.DeepCopyObject().(client.Object)
	mend()
	if err := ctrl.SetControllerReference(owner, child, c.Scheme()); err != nil {
		return err
	}
	if errors.IsNotFound(err) {
		return c.Create(ctx, child)
	}
	if equality.Semantic.DeepEqual(before, child) {
		return nil
	}
	return c.Patch(ctx, child, client.MergeFrom(before))
}

// patchStatus gives an object these fields and this condition, unless it has them. A merge patch cannot conflict.
func patchStatus[Spec any](ctx context.Context, c client.Client, object *Object[Spec], status Status, condition metav1.Condition) error {
	before := object.DeepCopy()
	status.ObservedGeneration, condition.ObservedGeneration = object.Generation, object.Generation
	status.Conditions = object.Status.Conditions
	meta.SetStatusCondition(&status.Conditions, condition)
	object.Status = status
	if equality.Semantic.DeepEqual(before.Status, status) {
		return nil
	}
	return c.Status().Patch(ctx, object, client.MergeFrom(before))
}
