Lemma antisymmetry LISTED.
Proof. lra. Qed.

Lemma integer_gap LISTED.
Proof. intros [y ->] [z ->] H%lt_IZR; rewrite <- plus_IZR; apply IZR_le; lia. Qed.

Lemma root_lt LISTED.
Proof.
  intros [k ->] B; rewrite !power_natural; intro H; apply Rnot_le_lt; intro.
  assert (b ^ S k <= a ^ S k) by (now apply pow_incr); lra.
Qed.

Lemma root_le LISTED.
Proof.
  intros [k ->] B; rewrite !power_natural; simpl; intro H; apply Rnot_lt_le; intro.
  assert (b ^ k <= a ^ k) by (apply pow_incr; lra).
  assert (0 < a ^ k) by (apply pow_lt; lra); nra.
Qed.

Lemma max_left LISTED.
Proof. apply Rmax_l. Qed.

Lemma max_right LISTED.
Proof. apply Rmax_r. Qed.

Lemma max_is_left LISTED.
Proof. apply Rmax_left. Qed.

Lemma max_is_right LISTED.
Proof. apply Rmax_right. Qed.

Lemma min_left LISTED.
Proof. apply Rmin_l. Qed.

Lemma min_right LISTED.
Proof. apply Rmin_r. Qed.

Lemma min_is_left LISTED.
Proof. apply Rmin_left. Qed.

Lemma min_is_right LISTED.
Proof. apply Rmin_right. Qed.

Lemma abs_above LISTED.
Proof. apply Rle_abs. Qed.

Lemma abs_above_minus LISTED.
Proof. rewrite <- Rabs_Ropp; apply Rle_abs. Qed.

Lemma abs_is_same LISTED.
Proof. apply Rabs_pos_eq. Qed.

Lemma abs_is_minus LISTED.
Proof. apply Rabs_left1. Qed.

Lemma floor_below LISTED.
Proof. apply base_Int_part. Qed.

Lemma floor_above LISTED.
Proof. unfold floor; destruct (base_Int_part x); lra. Qed.

Lemma floor_equal LISTED.
Proof. now intros ->. Qed.

Lemma ceil_above LISTED.
Proof. unfold ceil; pose proof (floor_below (- x)); lra. Qed.

Lemma ceil_below LISTED.
Proof. unfold ceil; pose proof (floor_above (- x)); lra. Qed.

Lemma ceil_equal LISTED.
Proof. now intros ->. Qed.

Lemma if_le_true LISTED.
Proof. unfold if_le; destruct (Rle_dec a b); lra. Qed.

Lemma if_le_false LISTED.
Proof. unfold if_le; destruct (Rle_dec a b); lra. Qed.

Lemma if_lt_true LISTED.
Proof. unfold if_lt; destruct (Rlt_dec a b); lra. Qed.

Lemma if_lt_false LISTED.
Proof. unfold if_lt; destruct (Rlt_dec a b); lra. Qed.

Lemma if_eq_true LISTED.
Proof. unfold if_eq; destruct (Req_EM_T a b); lra. Qed.

Lemma if_eq_below LISTED.
Proof. unfold if_eq; destruct (Req_EM_T a b); lra. Qed.

Lemma if_eq_above LISTED.
Proof. unfold if_eq; destruct (Req_EM_T a b); lra. Qed.

Lemma sqrt_sign LISTED.
Proof. intro; apply sqrt_pos. Qed.

Lemma sqrt_square LISTED.
Proof. apply pow2_sqrt. Qed.

Lemma exp_positive LISTED.
Proof. apply exp_pos. Qed.

Lemma exp_zero LISTED.
Proof. intros ->; apply exp_0. Qed.

Lemma exp_equal LISTED.
Proof. now intros ->. Qed.

Lemma exp_sum LISTED.
Proof. intros ->; apply exp_plus. Qed.

Lemma exp_above_line LISTED.
Proof. apply exp_ineq1_le. Qed.

Lemma exp_tangent LISTED.
Proof.
  rewrite (exp_sum x y (x - y)) by ring.
  apply Rmult_le_compat_l; [left; apply exp_pos | apply exp_above_line].
Qed.

Lemma exp_below_line LISTED.
Proof. pose proof (exp_tangent 0 x) as H; rewrite exp_0 in H; lra. Qed.

Lemma log_one LISTED.
Proof. intros ->; apply ln_1. Qed.

Lemma log_equal LISTED.
Proof. now intros ->. Qed.

Lemma log_exp LISTED.
Proof. apply ln_exp. Qed.

Lemma log_product LISTED.
Proof. intros Y Z ->; now apply ln_mult. Qed.

Lemma log_power LISTED.
Proof. intro; now rewrite power_of_positive, ln_exp. Qed.

Lemma log_monotone LISTED.
Proof. intros X [H | ->]; [left; now apply ln_increasing | lra]. Qed.

Lemma log_cancel_le LISTED.
Proof. intros X Y H; apply Rnot_lt_le; intros L%(ln_increasing y x Y); lra. Qed.

Lemma log_cancel_lt LISTED.
Proof. apply ln_lt_inv. Qed.

Lemma log_tangent LISTED.
Proof.
  intros X Y; pose proof (exp_tangent (ln y) (ln x)) as H; rewrite !exp_ln in H by assumption.
  assert (x * ((y - x) / x) = y - x) by (field; lra); nra.
Qed.

Lemma rises f f' x y : x <= y ->
  (forall c, x <= c -> derivable_pt_lim f c (f' c) /\ 0 <= f' c) -> f x <= f y.
Proof.
  intros [L | ->] H; [|lra].
  destruct (MVT_cor2 f f' x y L) as (c & E & C); [intros; apply H; lra|].
  destruct (H c); nra.
Qed.
Lemma has_slope f c l m : derivable_pt_lim f c l -> l = m -> derivable_pt_lim f c m.
Proof. now intros H <-. Qed.
Ltac differentiate :=
  lazymatch goal with
  | |- derivable_pt_lim (_ + _)%F _ _ => apply derivable_pt_lim_plus; differentiate
  | |- derivable_pt_lim (_ - _)%F _ _ => apply derivable_pt_lim_minus; differentiate
  | |- derivable_pt_lim (_ / _)%F _ _ => apply derivable_pt_lim_div; differentiate
  | |- derivable_pt_lim (fct_cte _) _ _ => apply derivable_pt_lim_const
  | |- derivable_pt_lim id _ _ => apply derivable_pt_lim_id
  | |- derivable_pt_lim ln _ _ => apply derivable_pt_lim_ln; lra
  | |- _ <> _ => unfold plus_fct, fct_cte, id; lra
  end.

Lemma log_midpoint LISTED.
Proof.
  intros X L; pose (f := (ln + fct_cte (4 * x) / (id + fct_cte x))%F).
  assert (H : f x <= f y).
  { apply (rises f (fun c => ((c - x) / (c + x)) ^ 2 * / c) x y L); split.
    - eapply has_slope; [unfold f; differentiate|].
      unfold Rsqr, plus_fct, fct_cte, id; field; lra.
    - apply Rmult_le_pos; [apply pow2_ge_0 | left; apply Rinv_0_lt_compat; lra]. }
  unfold f, plus_fct, div_fct, fct_cte, id in H.
  replace (2 * (y - x) / (y + x)) with (4 * x / (x + x) - 4 * x / (y + x)) by (field; lra); lra.
Qed.

Lemma log_trapezoid LISTED.
Proof.
  intros X L; pose (f := (id / fct_cte x - fct_cte x / id - ln - ln)%F).
  assert (H : f x <= f y).
  { apply (rises f (fun c => ((c - x) / c) ^ 2 * / x) x y L); split.
    - eapply has_slope; [unfold f; differentiate|]; unfold Rsqr, fct_cte, id; field; lra.
    - apply Rmult_le_pos; [apply pow2_ge_0 | left; now apply Rinv_0_lt_compat]. }
  unfold f, minus_fct, div_fct, fct_cte, id in H; lra.
Qed.

Lemma pow_equal LISTED.
Proof. now intros -> ->. Qed.

Lemma pow_positive LISTED.
Proof. intro; rewrite power_of_positive by assumption; apply exp_pos. Qed.

Lemma pow_of_zero LISTED.
Proof.
  intros -> E; unfold power, floor; destruct (Rlt_dec 0 0); [lra|].
  destruct (Req_EM_T _ _) as [H|]; [rewrite H in E; apply lt_IZR in E | reflexivity].
  destruct (Int_part e); [lia | apply pow_i; lia | lia].
Qed.

Lemma power_zero a : power a 0 = 1.
Proof. apply power_integer. Qed.

Lemma pow_sign LISTED.
Proof.
  intros [A | <-] E; [left; now apply pow_positive|].
  destruct E as [E | <-]; [rewrite pow_of_zero | rewrite power_zero]; lra.
Qed.

Lemma pow_of_one LISTED.
Proof. intros ->; rewrite power_of_positive, ln_1, Rmult_0_r, exp_0; lra. Qed.

Lemma pow_sum LISTED.
Proof. intros A ->; rewrite !power_of_positive by assumption; apply exp_sum; ring. Qed.

Lemma pow_sum_nonneg LISTED.
Proof.
  intros [A | <-] F G; [now apply pow_sum | intros ->].
  destruct F as [F | <-]; [|rewrite power_zero, Rplus_0_l; ring].
  rewrite (pow_of_zero 0 f), pow_of_zero; lra.
Qed.

Lemma natural_number {x} : integer x -> 0 <= x -> exists n, x = INR n.
Proof. intros [z ->] H%le_IZR; exists (Z.to_nat z); same_integer. Qed.

Lemma pow_sum_integer LISTED.
Proof.
  intros F G [m ->]%(natural_number F) [n ->]%(natural_number G) ->.
  rewrite <- plus_INR, !power_natural; apply pow_add.
Qed.

Lemma pow_multiple LISTED.
Proof.
  intros [k ->] A F ->; rewrite power_natural; induction (S k) as [|m IH].
  - rewrite Rmult_0_l; apply power_zero.
  - simpl pow; rewrite <- IH, S_INR; pose proof (pos_INR m); apply pow_sum_nonneg; nra.
Qed.

Lemma pow_monotone LISTED.
Proof.
  intros A B [E | <-]; [|rewrite !power_zero; lra].
  destruct A as [A | <-]; [|rewrite pow_of_zero by lra; apply pow_sign; lra].
  rewrite !power_of_positive by lra; apply Rle_Rpower_l; lra.
Qed.

Lemma pow_at_most_one LISTED.
Proof. intros; rewrite <- (pow_of_one 1 e) by reflexivity; now apply pow_monotone. Qed.

Lemma pow_at_least_one LISTED.
Proof. intros; rewrite <- (pow_of_one 1 e) by reflexivity; apply pow_monotone; lra. Qed.

Lemma pow_bernoulli LISTED.
Proof.
  intros E A [n ->]%(natural_number E); rewrite power_natural; clear E.
  induction n as [|n IH]; [simpl; lra | rewrite S_INR; simpl].
  assert (0 <= INR n * (a - 1) ^ 2) by (apply Rmult_le_pos; [apply pos_INR | apply pow2_ge_0]).
  nra.
Qed.

Lemma power_ratio a b e : 0 < a -> 0 < b ->
  exists l, power b e = power a e * exp (e * l) /\ e * (b - a) / a = e * (exp l - 1).
Proof.
  intros A B; exists (ln b - ln a); split.
  - rewrite !power_of_positive by assumption; apply exp_sum; ring.
  - unfold Rminus; rewrite exp_plus, exp_Ropp, !exp_ln by assumption; field; lra.
Qed.

Lemma pow_reciprocal LISTED.
Proof.
  intros A B E; destruct (power_ratio a b e A B) as (l & -> & ->).
  rewrite Rmult_assoc; rewrite <- (Rmult_1_r (power a e)) at 2.
  apply Rmult_le_compat_l; [left; now apply pow_positive|].
  eapply Rle_trans; [|apply (exp_below_line (e * l))].
  apply Rmult_le_compat_l; [left; apply exp_pos | pose proof (exp_above_line l); nra].
Qed.

Lemma pow_product_nonneg LISTED.
Proof.
  intros B C [E | <-] ->; [|rewrite !power_zero; ring].
  destruct B as [B | <-]; [|rewrite (pow_of_zero (0 * c)), (pow_of_zero 0); lra].
  destruct C as [C | <-]; [|rewrite (pow_of_zero (b * 0)), (pow_of_zero 0); lra].
  rewrite !power_of_positive, ln_mult by nra; apply exp_sum; ring.
Qed.

Lemma pow_power_nonneg LISTED.
Proof.
  intros A F [E | <-] ->; [|now rewrite Rmult_0_r, !power_zero].
  destruct F as [F | <-]; [|rewrite Rmult_0_l, power_zero; now apply pow_of_one].
  destruct A as [A | <-]; [|rewrite (pow_of_zero 0 f), !pow_of_zero; nra].
  rewrite !(power_of_positive a), power_of_positive, ln_exp by (assumption || apply exp_pos).
  f_equal; ring.
Qed.

Lemma pow_cancel_lt LISTED.
Proof.
  intros B E H; apply Rnot_le_lt; intro.
  assert (power b e <= power a e) by (apply pow_monotone; lra); lra.
Qed.

Lemma pow_cancel_le LISTED.
Proof.
  intros B E H; apply Rnot_lt_le; intro L; assert (0 < power a e) by (apply pow_positive; lra).
  destruct B as [B | <-]; [|rewrite (pow_of_zero 0) in H; lra].
  apply log_monotone in H; [|assumption]; rewrite !log_power in H by lra.
  pose proof (ln_increasing b a B L); nra.
Qed.

Lemma pow_concave LISTED.
Proof.
  intros A B E F; destruct (power_ratio a b e A B) as (l & -> & ->).
  apply Rmult_le_compat_l; [left; now apply pow_positive|].
  pose proof (exp_tangent l (e * l)); pose proof (exp_below_line (e * l)); nra.
Qed.

Lemma pow_convex LISTED.
Proof.
  intros A B E; destruct (power_ratio a b e A B) as (l & -> & ->).
  apply Rmult_le_compat_l; [left; now apply pow_positive|].
  pose proof (exp_tangent (e * l) l); pose proof (exp_below_line l); nra.
Qed.

Lemma exp_log LISTED.
Proof. apply exp_ln. Qed.

Lemma pow_exp LISTED.
Proof. apply power_of_positive. Qed.

Lemma pow_power LISTED.
Proof.
  intros A ->; rewrite !(power_of_positive a), power_of_positive, ln_exp by auto using exp_pos.
  f_equal; ring.
Qed.

Lemma pow_product LISTED.
Proof.
  intros A B ->; rewrite !power_of_positive, ln_mult by auto using Rmult_lt_0_compat.
  apply exp_sum; ring.
Qed.

Lemma pow_negative LISTED.
Proof.
  intros A B E; destruct (power_ratio a b e A B) as (l & -> & ->).
  apply Rmult_le_compat_l; [left; now apply pow_positive|].
  pose proof (exp_above_line (e * l)); pose proof (exp_above_line l); nra.
Qed.

Lemma pow_antitone LISTED.
Proof.
  intros A B E; rewrite !power_of_positive by lra; pose proof (log_monotone a b A B).
  assert (e * ln b <= e * ln a) as [L | ->] by nra; [left; now apply exp_increasing | lra].
Qed.
