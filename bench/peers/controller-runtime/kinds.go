// The benchmarks' kinds. One generic type stands in for what controller-gen would write for each.
package main

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

var groupVersion = schema.GroupVersion{Group: "bench.example.com", Version: "v1"}

// Status has the fields of every kind. Each kind sets its own.
type Status struct {
	ConfigMap          string             `json:"configMap,omitempty"`
	URL                string             `json:"url,omitempty"`
	Summary            string             `json:"summary,omitempty"`
	ObservedGeneration int64              `json:"observedGeneration,omitempty"`
	Conditions         []metav1.Condition `json:"conditions,omitempty"`
}

// Object is a custom resource. Its Spec holds no pointer, slice or map, so an assignment copies it.
type Object[Spec any] struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	Spec              Spec   `json:"spec"`
	Status            Status `json:"status,omitempty"`
}

type List[Spec any] struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Object[Spec] `json:"items"`
}

func addKind[Spec any](scheme *runtime.Scheme, kind string) {
	scheme.AddKnownTypeWithName(groupVersion.WithKind(kind), &Object[Spec]{})
	scheme.AddKnownTypeWithName(groupVersion.WithKind(kind+"List"), &List[Spec]{})
}

func (object *Object[Spec]) DeepCopy() *Object[Spec] {
	clone := *object
	object.ObjectMeta.DeepCopyInto(&clone.ObjectMeta)
	clone.Status.Conditions = slices.Clone(object.Status.Conditions)
	return &clone
}

func (object *Object[Spec]) DeepCopyObject() runtime.Object {
	return object.DeepCopy()
}

func (list *List[Spec]) DeepCopyObject() runtime.Object {
	clone := *list
	list.ListMeta.DeepCopyInto(&clone.ListMeta)
	clone.Items = make([]Object[Spec], len(list.Items))
	for index := range list.Items {
		clone.Items[index] = *list.Items[index].DeepCopy()
	}
	return &clone
}
