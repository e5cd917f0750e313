package peg

func dot(a, b []float64) (sum float64) {
	b = b[:len(a)]
	for i, x := range a {
		sum += x * b[i]
	}
	return sum
}

func scale(a []float64, factor float64) {
	for i := range a {
		a[i] *= factor
	}
}

// addMultiple adds factor times b to a.
func addMultiple(a []float64, factor float64, b []float64) {
	for i, x := range b[:len(a)] {
		a[i] += factor * x
	}
}
