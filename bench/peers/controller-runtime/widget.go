package main

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

var groupVersion = schema.GroupVersion{Group: "bench.example.com", Version: "v1"}

type WidgetSpec struct {
	Payload string `json:"payload"`
	Secret  string `json:"secret,omitempty"`
}

type WidgetStatus struct {
	ConfigMap          string             `json:"configMap,omitempty"`
	ObservedGeneration int64              `json:"observedGeneration,omitempty"`
	Conditions         []metav1.Condition `json:"conditions,omitempty"`
}

type Widget struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	Spec              WidgetSpec   `json:"spec"`
	Status            WidgetStatus `json:"status,omitempty"`
}

type WidgetList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Widget `json:"items"`
}

func (widget *Widget) DeepCopyObject() runtime.Object {
	clone := *widget
	widget.ObjectMeta.DeepCopyInto(&clone.ObjectMeta)
	clone.Status.Conditions = slices.Clone(widget.Status.Conditions)
	return &clone
}

func (list *WidgetList) DeepCopyObject() runtime.Object {
	clone := *list
	list.ListMeta.DeepCopyInto(&clone.ListMeta)
	clone.Items = make([]Widget, len(list.Items))
	for index := range list.Items {
		clone.Items[index] = *list.Items[index].DeepCopyObject().(*Widget)
	}
	return &clone
}
