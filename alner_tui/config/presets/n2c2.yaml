# n2c2 2018 Track 2, with the whole schedule of paper 1.
types: [Drug, Strength, Dosage, Form, Route, Frequency, Duration, Reason, ADE]
settings:
  strategy: [m-optimal]
  seeds: [42, 123, 456, 789, 101]
  rare: [ADE, Reason, Duration]
  split: kmeans
  batch: [6.3%, 6.3%, 6.3%, 12.7%]
  transformer:
    encoder: emilyalsentzer/Bio_ClinicalBERT
    recipe: paper
  meta_model:
    types: [ADE, Reason]
  labelling:
    guidelines:
      Drug: A medicine or class of medicines, by any name.
      Strength: How much drug is in a unit, such as 40 mg.
      Dosage: How many units are taken, such as two or 2 puffs.
      Form: The preparation, such as tablet or cream.
      Route: The way in, such as PO or IV.
      Frequency: How often, such as twice daily or as needed.
      Duration: For how long, such as for 7 days.
      Reason: The condition that a drug is given for.
      ADE: Harm that the note puts down to a drug.
