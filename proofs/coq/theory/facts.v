Lemma anywhere {E : space} (a : E) : everywhere a.
Proof. exact I. Qed.

Lemma outside_zero {E : space} {D : E -> Prop} {a b} : a = b -> D b -> outside D a = 0.
Proof. intros -> H; unfold outside; now destruct (ClassicalDedekindReals.sig_not_dec _). Qed.

Lemma not_outside {E : space} {D : E -> Prop} {a} : outside D a <= 0 -> D a.
Proof.
  unfold outside; destruct (ClassicalDedekindReals.sig_not_dec _); [|lra].
  intros _; now apply Classical_Prop.NNPP.
Qed.

Lemma rearranged {x y a b} : x <= y -> b - a = y - x -> a <= b.
Proof. lra. Qed.
Ltac rearrange H := apply (rearranged H); cbv beta; bilinear; field; lra.

Lemma vanishes x k : (forall w, 0 < w <= 1 -> w * x <= w * (w * k)) -> x <= 0.
Proof.
  intro H; apply Rnot_lt_le; intro X; assert (K : x <= k) by (specialize (H 1); lra).
  assert (W : x / (2 * k) * k = x / 2) by (field; lra).
  assert (B : 0 < x / (2 * k) <= 1) by (split; nra).
  specialize (H _ B); rewrite W in H; nra.
Qed.

Lemma listed_one : 0 < 1.
Proof. lra. Qed.

Lemma listed_square c : 0 <= c ^ 2.
Proof. apply pow2_ge_0. Qed.

Lemma listed_quotient c : c <> 0 -> c * (1 / c) = 1.
Proof. intro; now field. Qed.

Lemma listed_norm_square {E : space} (v : E) : 0 <= norm v ^ 2.
Proof. apply pow2_ge_0. Qed.

Lemma listed_norm_sign {E : space} (v : E) : 0 <= norm v.
Proof. apply sqrt_pos. Qed.

Lemma listed_norm_product {E : space} (v : E) : norm v * norm v = norm v ^ 2.
Proof. ring. Qed.

Lemma listed_norm_scale {E : space} c (v : E) : norm (c *' v) = Rabs c * norm v.
Proof.
  unfold norm; rewrite <- sqrt_Rsqr_abs, <- sqrt_mult_alt by apply Rle_0_sqr.
  f_equal; unfold Rsqr; bilinear; ring.
Qed.

Lemma listed_vanishing {E : space} (v u : E) : norm v ^ 2 <= 0 -> dot v u = 0.
Proof. intro H; rewrite (no_distance v origin); [apply dot_origin | rearrange H]. Qed.

Lemma below_root a b : 0 <= b -> a ^ 2 <= b ^ 2 -> a <= b.
Proof. nra. Qed.

Lemma listed_cauchy_schwarz {E : space} (u v : E) : dot u v <= norm u * norm v.
Proof.
  apply below_root; [apply Rmult_le_pos; apply sqrt_pos|]; rewrite Rpow_mult_distr, !norm_squared.
  destruct (Classical_Prop.classic (v = origin)) as [-> | N%dot_positive]; [bilinear; lra|].
  rearrange (Rmult_le_pos _ _ (dot_self v) (dot_self (u -' dot u v / dot v v *' v))).
Qed.

Lemma listed_triangle {E : space} (u v : E) : norm (u +' v) <= norm u + norm v.
Proof.
  apply below_root; [apply Rplus_le_le_0_compat; apply sqrt_pos|].
  generalize (listed_cauchy_schwarz u v) (norm_squared u) (norm_squared v).
  rewrite (norm_squared (u +' v)); linear; rewrite !dot_add_right, (dot_comm E v u); lra.
Qed.

Lemma listed_chord {E : space} {D} {f : E -> R} w a b : convex_on D f -> 0 <= w -> w <= 1 ->
  D a -> D b -> f ((1 - w) *' a +' w *' b) <= (1 - w) * f a + w * f b.
Proof. intros [_ H]; auto. Qed.

Lemma listed_convex {E : space} {D} {f : E -> R} {a s} b :
  subgradient_on D f a s -> D b -> f a + dot s (b -' a) <= f b.
Proof. intros [_ H]; auto. Qed.

Lemma listed_strongly_convex {E : space} {D} {f : E -> R} {mu a s} b :
  strongly_convex_on D f mu -> subgradient_on D f a s -> D b ->
  f a + dot s (b -' a) + mu / 2 * norm (b -' a) ^ 2 <= f b.
Proof.
  intros [[C _] H] [A S] B; apply Rminus_le, (vanishes _ (mu / 2 * norm (b -' a) ^ 2)).
  intros w V; assert (W : 0 <= w <= 1) by lra.
  rearrange (Rle_trans _ _ _ (S _ (C a b w A B W)) (H a b w A B W)).
Qed.

(* The descent lemma, by the mean value theorem. With c = 1 and c = -1 it gives both bounds. *)
Lemma descent_lemma {E : space} {f : E -> R} {g L} c a b : smooth f g L -> Rabs c = 1 ->
  c * (f b - f a - dot (g a) (b -' a)) <= L / 2 * norm (b -' a) ^ 2.
Proof.
  intros [G H] C; set (d := b -' a); set (p := c * dot (g a) d); set (q := L / 2 * norm d ^ 2).
  destruct (MVT_cor2 (fun r => c * f (a +' r *' d) - (p * r + q * (r * r)))
    (fun r => c * dot (g (a +' r *' d)) d - (p * 1 + q * (1 * r + r * 1))) 0 1) as (r & M & B).
  - lra.
  - intros r _; pose proof (derivable_pt_lim_id r) as X.
    exact (derivable_pt_lim_minus _ _ _ _ _ (derivable_pt_lim_scal _ c _ _ (G a d r))
      (derivable_pt_lim_plus _ _ _ _ _ (derivable_pt_lim_scal _ p _ _ X)
        (derivable_pt_lim_scal _ q _ _ (derivable_pt_lim_mult _ _ _ _ _ X X)))).
  - replace (a +' 1 *' d) with b in M by (unfold d; vectors).
    replace (a +' 0 *' d) with a in M by vectors.
    specialize (H (a +' r *' d) a); replace (a +' r *' d -' a) with (r *' d) in H by vectors.
    pose proof (listed_cauchy_schwarz (c *' (g (a +' r *' d) -' g a)) d) as S.
    rewrite listed_norm_scale in H, S; rewrite C, dot_scale, dot_add, dot_scale in S.
    rewrite Rabs_pos_eq in H by lra; apply (Rmult_le_compat_r _ _ _ (listed_norm_sign d)) in H.
    unfold p, q in *; lra.
Qed.

Lemma listed_smooth_above {E : space} {f : E -> R} {g L} a b : smooth f g L ->
  f b <= f a + dot (g a) (b -' a) + L / 2 * norm (b -' a) ^ 2.
Proof. intro H; pose proof (descent_lemma 1 a b H Rabs_R1); lra. Qed.

Lemma listed_smooth_below {E : space} {f : E -> R} {g L} a b : smooth f g L ->
  f a + dot (g a) (b -' a) - L / 2 * norm (b -' a) ^ 2 <= f b.
Proof. intro H; generalize (descent_lemma (-1) a b H); rewrite Rabs_left; lra. Qed.

Lemma listed_lipschitz_operator {E : space} {A : E -> E} {L} a b : lipschitz_map A L ->
  norm (A a -' A b) ^ 2 <= L ^ 2 * norm (a -' b) ^ 2.
Proof. intro H; rewrite <- Rpow_mult_distr; apply pow_incr, conj; [apply sqrt_pos | apply H]. Qed.

Lemma listed_smooth_gradient {E : space} {f : E -> R} {g L} a b : smooth f g L ->
  norm (g a -' g b) ^ 2 <= L ^ 2 * norm (a -' b) ^ 2.
Proof. intros [_ H]; now apply listed_lipschitz_operator. Qed.

(* F lies below a parabola that touches it at x with slope g. *)
Definition touches {E : space} (F : E -> R) (x g : E) : Prop :=
  exists K, forall b, F b <= F x + dot g (b -' x) + K * norm (b -' x) ^ 2.

Lemma smooth_touches {E : space} {f : E -> R} {g L} x : smooth f g L -> touches f x (g x).
Proof. intro H; exists (L / 2); intro b; now apply listed_smooth_above. Qed.

Lemma zero_touches {E : space} (x : E) : touches (fun _ => 0) x origin.
Proof. exists 0; intro b; rewrite dot_origin; lra. Qed.

Lemma sum_touches {E : space} {F G : E -> R} {x g h} :
  touches F x g -> touches G x h -> touches (fun u => F u + G u) x (g +' h).
Proof.
  intros [K A] [M B]; exists (K + M); intro b; rewrite dot_add; generalize (A b) (B b); lra.
Qed.

(* The first-order condition at a minimizer of a multiple of F + h. *)
Lemma first_order {E : space} {D} {F h total : E -> R} {x g} c :
  minimizer_on D total x -> touches F x g -> convex_on D h -> 0 < c ->
  (forall u, total u = c * (F u + h u)) -> subgradient_on D h x (-' g).
Proof.
  intros [X M] [K T] [C H] P Q; split; [easy|]; intros b B.
  apply Rminus_le, (vanishes _ (K * norm (b -' x) ^ 2)); intros w V.
  assert (W : 0 <= w <= 1) by lra; specialize (M _ (C x b w X B W)); rewrite !Q in M.
  apply (Rmult_le_reg_l _ _ _ P) in M.
  rearrange (Rle_trans _ _ _ M (Rplus_le_compat _ _ _ _ (T _) (H x b w X B W))).
Qed.

Lemma indicator_convex {E : space} {C : E -> Prop} : convex_set C -> convex_on C (fun _ => 0).
Proof. split; [easy | intros; lra]. Qed.

Lemma stationary {E : space} {F total : E -> R} {x g} :
  minimizer total x -> touches F x g -> (forall u, total u = F u) -> g = origin.
Proof.
  intros M T Q; destruct (first_order (h := fun _ => 0) 1 M T) as [_ S];
    [now apply indicator_convex | lra | intro; rewrite Q; ring|].
  apply no_distance; rearrange (S (x -' g) I).
Qed.

Lemma last_summand {E : space} {u v : E} : u +' v = origin -> v = -' u.
Proof. intro H; rewrite <- (vadd_origin E (-' u)), <- H; vectors. Qed.

Lemma same_slope {E : space} {D} {f : E -> R} {a s r} :
  subgradient_on D f a s -> s = r -> subgradient_on D f a r.
Proof. now intros H <-. Qed.

Lemma same_tangent {E : space} {D} {f : E -> R} {a b s r} :
  a = b -> s = r -> subgradient_on D f b r -> subgradient_on D f a s.
Proof. now intros -> ->. Qed.

Lemma gradient_tangent {E : space} {f : E -> R} {g L} a :
  smooth f g L -> convex f -> subgradient f a (g a).
Proof.
  intros S C; apply (same_slope (s := -' -' g a)); [|vectors].
  apply (first_order (F := fun u => - f u) (total := fun _ => 0) 1); try easy; try lra.
  - split; [easy | intros; lra].
  - exists (L / 2); intro b; rewrite dot_scale; pose proof (listed_smooth_below a b S); lra.
  - intro; ring.
Qed.

Lemma only_gradient {E : space} {f : E -> R} {g L a s} : smooth f g L -> subgradient f a s -> s = g a.
Proof.
  intros S [_ H]; replace (g a) with (-' -' g a) by vectors.
  rewrite <- (@last_summand _ (g a) (-' s)); [vectors|].
  apply (@stationary _ (fun u => f u - dot s u) (fun u => f u - dot s u) a); [| |easy].
  - split; [easy|]; intros b B; rearrange (H b B).
  - exists (L / 2); intro b; rearrange (listed_smooth_above a b S).
Qed.

Lemma prox_tangent {E : space} {D} {h : E -> R} {prox eta} v : is_prox D h prox -> convex_on D h ->
  0 < eta -> subgradient_on D h (prox eta v) ((v -' prox eta v) /' eta).
Proof.
  intros H C P; apply (same_slope (s := -' ((prox eta v -' v) /' eta))); [|vectors].
  apply (first_order (F := fun u => norm (u -' v) ^ 2 / (2 * eta)) eta (H eta v P)); try easy.
  - exists (/ (2 * eta)); intro b; rearrange (Rle_refl 0).
  - intro; field; lra.
Qed.

Lemma projection_tangent {E : space} {C : E -> Prop} {project} v :
  is_projection C project -> convex_set C -> outward_normal C (project v) (v -' project v).
Proof.
  intros H S; apply (same_slope (s := -' (project v -' v))); [|vectors]; destruct (H v) as [X M].
  apply (first_order (F := fun u => norm (u -' v) ^ 2 / 2) (total := fun u => norm (u -' v) ^ 2) 2).
  - split; [easy|]; intros b B; apply pow_incr, conj; [apply sqrt_pos | now apply M].
  - exists (/ 2); intro b; rearrange (Rle_refl 0).
  - now apply indicator_convex.
  - lra.
  - intro; field.
Qed.

Lemma linear_tangent {E : space} {C : E -> Prop} {v s} :
  minimizer_on C (dot v) s -> outward_normal C s (-' v).
Proof. intros [X M]; split; [easy|]; intros b B; rearrange (M b B). Qed.

Lemma at_resolvent {E : space} {A : E -> E} {J eta} v :
  is_resolvent A J -> 0 < eta -> A (J eta v) = (v -' J eta v) /' eta.
Proof. intros H P; generalize (J eta v) (H eta v P); intros p <-; vectors. Qed.

(* Between two parabolas: compare them where the upper one is nearest to the lower. *)
Lemma between_parabolas {E : space} {f : E -> R} {g L} m a b : smooth f g L -> m < L ->
  (forall z, f a + dot (g a) (z -' a) + m / 2 * norm (z -' a) ^ 2 <= f z) ->
  f a + dot (g a) (b -' a) + m / 2 * norm (b -' a) ^ 2
    + norm (g a -' g b -' m *' (a -' b)) ^ 2 / (2 * (L - m)) <= f b.
Proof.
  intros S M H; set (e := g a -' g b -' m *' (a -' b)); set (z := b +' e /' (L - m)).
  apply (rearranged (Rle_trans _ _ _ (H z) (listed_smooth_above b z S))).
  replace (g b) with (g a -' e +' m *' (b -' a)) by (unfold e; vectors).
  replace (z -' b) with (e /' (L - m)) by (unfold z; vectors).
  replace (z -' a) with (b -' a +' e /' (L - m)) by (unfold z; vectors).
  generalize (b -' a); intro d; clearbody e; bilinear; field; lra.
Qed.

Lemma listed_interpolation {E : space} {f : E -> R} {g mu L} a b :
  strongly_convex f mu -> smooth f g L -> mu < L ->
  f a + dot (g a) (b -' a) + mu / 2 * norm (b -' a) ^ 2
    + norm (g a -' g b -' mu *' (a -' b)) ^ 2 / (2 * (L - mu)) <= f b.
Proof.
  intros C S M; apply (between_parabolas mu a b S M); intro z.
  exact (listed_strongly_convex z C (gradient_tangent a S (proj1 C)) I).
Qed.

Lemma listed_quadratic {E : space} {f : E -> R} {g mu L} a b u :
  strongly_convex f mu -> smooth f g L -> L <= mu -> dot (g a -' g b) u = L * dot (a -' b) u.
Proof.
  intros C S M; rewrite <- dot_scale; f_equal; apply no_distance.
  pose proof (fun a b => listed_strongly_convex b C (gradient_tangent a S (proj1 C)) I) as T.
  assert (P : mu * norm (a -' b) ^ 2 <= dot (g a -' g b) (a -' b))
    by rearrange (Rplus_le_compat _ _ _ _ (T a b) (T b a)).
  generalize (g a -' g b) (a -' b) (proj2 S a b) P; clear - M; intros d e B P.
  generalize (listed_norm_sign d) (listed_norm_sign e) (listed_cauchy_schwarz d e); intros D N K.
  apply (rearranged (x := norm d ^ 2 + (L * norm e) ^ 2) (y := 2 * L * dot d e));
    [|rewrite Rpow_mult_distr; bilinear; ring].
  assert (Q : L * norm e ^ 2 <= dot d e) by (pose proof (pow2_ge_0 (norm e)); nra).
  destruct (Rle_or_lt 0 L); [nra|]; assert (Z : norm e = 0) by nra; rewrite Z in *; nra.
Qed.

Lemma listed_smooth_convex {E : space} {f : E -> R} {g L} a b : convex f -> smooth f g L -> 0 < L ->
  f a + dot (g a) (b -' a) + norm (g a -' g b) ^ 2 / (2 * L) <= f b.
Proof.
  intros C S M; refine (rearranged (between_parabolas 0 a b S M _) _).
  - intro z; pose proof (listed_convex z (gradient_tangent a S C) I); lra.
  - replace (g a -' g b -' 0 *' (a -' b)) with (g a -' g b) by vectors; field; lra.
Qed.

Lemma listed_smooth_interpolation {E : space} {f : E -> R} {g L} a b : smooth f g L -> 0 < L ->
  f a + dot (g a +' g b) (b -' a) / 2 + norm (g a -' g b) ^ 2 / (4 * L)
    - L / 4 * norm (b -' a) ^ 2 <= f b.
Proof.
  intros S M; refine (rearranged (between_parabolas (- L) a b S _ _) _); [lra| |].
  - intro z; pose proof (listed_smooth_below a z S); lra.
  - bilinear; field; lra.
Qed.

Lemma listed_lipschitz {E : space} {f : E -> R} {G} a b :
  lipschitz f G -> f a - f b <= G * norm (a -' b).
Proof. intro H; exact (Rle_trans _ _ _ (Rle_abs _) (H a b)). Qed.

(* F lies above a parabola that touches it at x with slope s. *)
Definition rests {E : space} (F : E -> R) (x s : E) : Prop :=
  exists K, forall b, F x + dot s (b -' x) - K * norm (b -' x) ^ 2 <= F b.
Lemma gradient_rests {E : space} {f : E -> R} {g L x s} : smooth f g L -> s = g x -> rests f x s.
Proof. intros H ->; exists (L / 2); intro b; now apply listed_smooth_below. Qed.
Lemma subgradient_rests {E : space} {f : E -> R} {x s} : subgradient f x s -> rests f x s.
Proof. intros [_ H]; exists 0; intro b; specialize (H b I); lra. Qed.
Lemma listed_bounded_slope {E : space} {f : E -> R} {G a s} :
  lipschitz f G -> rests f a s -> norm s ^ 2 <= G ^ 2.
Proof.
  intros H [K S]; cut (norm s ^ 2 - G * norm s <= 0); [pose proof (pow2_ge_0 (G - norm s)); lra|].
  apply (vanishes _ (K * norm s ^ 2)); intros w W.
  generalize (S (a +' w *' s)) (listed_lipschitz (a +' w *' s) a H).
  replace (a +' w *' s -' a) with (w *' s) by vectors.
  rewrite listed_norm_scale, Rabs_pos_eq, dot_scale_right, <- norm_squared; lra.
Qed.

Lemma listed_bounded_below {E : space} {D} {f : E -> R} {c} a :
  bounded_below_on D f c -> D a -> c <= f a.
Proof. auto. Qed.

Lemma listed_smooth_bounded_below {E : space} {f : E -> R} {g L c} a :
  smooth f g L -> bounded_below f c -> 0 < L -> c <= f a - norm (g a) ^ 2 / (2 * L).
Proof.
  intros S B P; rearrange (Rle_trans _ _ _ (B _ I) (listed_smooth_above a (a -' g a /' L) S)).
Qed.

Lemma listed_pl {E : space} {f : E -> R} {g mu} a b :
  polyak_lojasiewicz f g mu -> 0 <= mu -> 2 * mu * (f a - f b) <= norm (g a) ^ 2.
Proof. intros (x & [_ M] & H) P; specialize (M b I); specialize (H a); nra. Qed.

Lemma listed_minimal {E : space} {D} {f : E -> R} {x} b : minimizer_on D f x -> D b -> f x <= f b.
Proof. intros [_ H]; auto. Qed.

Lemma listed_smooth_minimal {E : space} {f : E -> R} {g L x} a :
  smooth f g L -> minimizer f x -> 0 < L -> f x <= f a - norm (g a) ^ 2 / (2 * L).
Proof. intros S [_ M]; now apply listed_smooth_bounded_below. Qed.

Lemma listed_monotone {E : space} {A : E -> E} a b : monotone A -> 0 <= dot (A a -' A b) (a -' b).
Proof. auto. Qed.

Lemma listed_strongly_monotone {E : space} {A : E -> E} {mu} a b :
  strongly_monotone A mu -> mu * norm (a -' b) ^ 2 <= dot (A a -' A b) (a -' b).
Proof. auto. Qed.

Lemma listed_cocoercive {E : space} {A : E -> E} {beta} a b :
  cocoercive A beta -> beta * norm (A a -' A b) ^ 2 <= dot (A a -' A b) (a -' b).
Proof. auto. Qed.

Lemma listed_normal {E : space} {C : E -> Prop} {a s} b :
  outward_normal C a s -> C b -> dot s (b -' a) <= 0.
Proof. intros [_ H] B; specialize (H b B); lra. Qed.

Lemma listed_diameter {E : space} {C : E -> Prop} {D} a b :
  diameter C D -> C a -> C b -> norm (a -' b) ^ 2 <= D ^ 2.
Proof. intros H A B; apply pow_incr, conj; [apply sqrt_pos | now apply H]. Qed.

Lemma listed_segment {E : space} {C : E -> Prop} w a b : convex_set C -> 0 <= w -> w <= 1 ->
  outside C ((1 - w) *' a +' w *' b) <= outside C a + outside C b.
Proof.
  intros H V W; specialize (H a b w); unfold outside.
  repeat destruct (ClassicalDedekindReals.sig_not_dec _); try lra; tauto.
Qed.

Lemma listed_outside_sign {E : space} (C : E -> Prop) a : 0 <= outside C a.
Proof. unfold outside; destruct (ClassicalDedekindReals.sig_not_dec _); lra. Qed.

(* Formulas that are convex by their form. *)
Definition affine {E : space} (A : E -> E) : Prop :=
  forall a b w, A ((1 - w) *' a +' w *' b) = (1 - w) *' A a +' w *' A b.
Ltac is_affine := intros ? ? ?; cbv beta; first [vectors | bilinear; unfold Rdiv; ring].
Lemma convex_affine {E : space} (f : E -> R) :
  (forall a b w, f ((1 - w) *' a +' w *' b) = (1 - w) * f a + w * f b) -> convex f.
Proof. intro H; split; [easy|]; intros; rewrite H; lra. Qed.
Lemma convex_within {E : space} {D} {f : E -> R} : convex_set D -> convex f -> convex_on D f.
Proof. intros C [_ H]; split; [easy|]; intros; now apply H. Qed.
Lemma convex_plus {E : space} {D} {f g : E -> R} :
  convex_on D f -> convex_on D g -> convex_on D (fun u => f u + g u).
Proof.
  intros [C F] [_ G]; split; [easy|]; intros a b w A B W.
  generalize (F a b w A B W) (G a b w A B W); lra.
Qed.

Lemma convex_norm {E : space} (A : E -> E) : affine A -> convex (fun u => norm (A u)).
Proof.
  intro H; split; [easy|]; intros a b w _ _ W; rewrite H.
  apply (Rle_trans _ _ _ (listed_triangle _ _)); rewrite !listed_norm_scale, !Rabs_pos_eq; lra.
Qed.

Lemma convex_square {E : space} (A : E -> E) : affine A -> convex (fun u => norm (A u) ^ 2).
Proof.
  intro H; split; [easy|]; intros a b w _ _ W; rewrite H; assert (P : 0 <= w * (1 - w)) by nra.
  rearrange (Rmult_le_pos _ _ P (dot_self (A a -' A b))).
Qed.

Lemma constant_weights {w} l h : 0 <= w -> 0 <= min_over (fun _ => w) l h.
Proof.
  intro W; unfold min_over, over; induction (Z.to_nat _); [easy | now apply Rmin_glb].
Qed.

Lemma at_each_term {l} (P : R -> Prop) : integer l ->
  (forall k, integer k -> l <= k -> P k) -> forall n, P (l + INR n).
Proof.
  intros L H n; apply H; [exact (integer_sum L (nat_is_integer n)) | pose proof (pos_INR n); lra].
Qed.

Lemma listed_jensen {E : space} {D} {f : E -> R} (w : R -> R) (p body : R -> E) summand c l h a :
  convex_on D f -> (forall n, D (p (l + INR n))) ->
  (forall k, body k = w k *' p k) -> (forall k, summand k = w k * f (p k)) ->
  a = c *' vsum body l h -> 0 <= min_over w l h -> c * sum w l h = 1 ->
  f a <= c * sum summand l h.
Proof.
  intros [K C] P B S ->; unfold vsum, min_over, sum, over.
  generalize (Z.to_nat (Int_part (h - l + 1))); intros n W.
  assert (H : exists m, let total := fold Rplus 0 w l n in
    D m /\ 0 <= total /\ vfold body l n = total *' m /\ total * f m <= fold Rplus 0 summand l n).
  { induction n as [|n IH]; cbn [fold vfold] in *.
    { exists (p (l + INR 0)); repeat split; [apply P | lra | vectors | lra]. }
    destruct (IH (Rle_trans _ _ _ W (Rmin_l _ _))) as (m & M & T & -> & F); rewrite B, S.
    generalize (Rle_trans _ _ _ W (Rmin_r _ _)) (P n); revert T F; clear - K C M.
    generalize (fold Rplus 0 w l n) (w (l + INR n)) (p (l + INR n)); intros x y q X F Y Q.
    destruct Y as [Y | <-]; [|exists m; repeat split; [easy | lra | vectors | lra]].
    assert (V : 0 <= y / (x + y) <= 1).
    { assert (y / (x + y) * (x + y) = y) by (field; lra); split; nra. }
    exists ((1 - y / (x + y)) *' m +' y / (x + y) *' q); repeat split; [auto | lra | vectors|].
    specialize (C m q _ M Q V); apply (Rmult_le_compat_l (x + y)) in C; [|lra].
    apply (rearranged (Rplus_le_compat _ _ _ _ C F)); field; lra. }
  destruct H as (m & _ & T & -> & F); intro U; rewrite vscale_twice, U, vscale_one.
  apply (Rmult_le_compat_l c) in F; [|nra]; rewrite <- Rmult_assoc, U in F; lra.
Qed.
